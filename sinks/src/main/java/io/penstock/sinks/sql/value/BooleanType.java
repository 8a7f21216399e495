package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.sinks.engine.Unfit;
import java.util.Optional;

/** A true boolean, which an engine without one keeps as a number or a bit. */
public record BooleanType() implements TargetType {
    /** This converts a boolean that goes the other way, into a number. */
    static final Conversion TO_DIGIT = Conversion.respelled(BooleanType::digit, BooleanType::letter);

    private static final Conversion FROM_DIGIT = Conversion.respelled(BooleanType::letter, BooleanType::digit);

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        PortableType type = source.portable();
        return switch (type.family()) {
            case BOOLEAN -> Optional.of(Conversion.NONE);
            case BITS -> Optional.of(FROM_DIGIT).filter(any -> type.size() == 1);
            case INTEGER ->
                Optional.of(FROM_DIGIT.requiring(text -> text.equals("0") || text.equals("1"), Unfit.INVALID_VALUE));
            default -> Optional.empty();
        };
    }

    private static String digit(String text) {
        return text.equals("t") ? "1" : text.equals("f") ? "0" : text;
    }

    private static String letter(String text) {
        return text.equals("1") ? "t" : text.equals("0") ? "f" : text;
    }
}
