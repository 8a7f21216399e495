package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * An enum or a set. A value must be spelled just as its labels are, since MySQL would also take another case, or a label's number.
 *
 * @param isSet whether a value has any number of them, in their order and with commas between them
 */
public record LabelType(List<String> labels, boolean isSet) implements TargetType {
    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        return Optional.of(Conversion.NONE.requiring(
                        isSet ? this::isSubset : Set.copyOf(labels)::contains, Unfit.INVALID_VALUE))
                .filter(any -> source.portable().family() == Family.TEXT);
    }

    private boolean isSubset(String text) {
        List<String> members = text.isEmpty() ? List.of() : List.of(text.split(",", -1));
        return labels.stream().filter(members::contains).toList().equals(members);
    }
}
