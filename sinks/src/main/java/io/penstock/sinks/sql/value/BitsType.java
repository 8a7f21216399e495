package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import java.util.Optional;

/** A fixed number of bits. */
public record BitsType(int size) implements TargetType {
    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        return switch (source.portable().family()) {
            case BITS ->
                Optional.of(Conversion.NONE).filter(any -> source.portable().size() == size);
            case BOOLEAN -> Optional.of(BooleanType.TO_DIGIT).filter(any -> size == 1);
            default -> Optional.empty();
        };
    }
}
