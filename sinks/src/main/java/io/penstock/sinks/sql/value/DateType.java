package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A date or a timestamp. Every session is in UTC, so a timestamp without a zone and an instant stand for each other in that zone.
 *
 * @param calendar null if it has every date of the source's
 */
public record DateType(PortableType type, @Nullable ValueCheck calendar) implements TargetType {
    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        Family family = source.portable().family();
        Conversion dated = Conversion.NONE.checking(calendar);
        if (type.family() == Family.DATE) {
            return Optional.of(dated).filter(any -> family == Family.DATE);
        }
        return Optional.of(dated.checking(TimeType.fraction(source.portable(), type.size())))
                .filter(any -> family == Family.TIMESTAMP || family == Family.INSTANT);
    }
}
