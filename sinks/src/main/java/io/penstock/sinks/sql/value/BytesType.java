package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.sinks.engine.Unfit;
import java.util.Optional;

/** A string of bytes. A column of fixed length would add zeros to a shorter value. */
public record BytesType(long minBytes, long maxBytes) implements TargetType {
    public static final BytesType UNBOUNDED = new BytesType(0, Long.MAX_VALUE);

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        return switch (source.portable().family()) {
            case BYTES ->
                Optional.of(Conversion.NONE.checking(
                        equals(UNBOUNDED) ? null : cell -> takes(cell.length / 2 - 1) ? null : Unfit.OUT_OF_RANGE));
            case UUID ->
                Optional.of(Conversion.respelled(UuidType::toBytes, UuidType::fromBytes))
                        .filter(any -> takes(UuidType.DIGITS / 2));
            default -> Optional.empty();
        };
    }

    private boolean takes(int bytes) {
        return bytes >= minBytes && bytes <= maxBytes;
    }
}
