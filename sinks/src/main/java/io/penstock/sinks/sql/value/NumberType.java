package io.penstock.sinks.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An integer or a decimal with limits.
 *
 * @param scale the digits after the point; if it is negative, the zeros before it
 */
public record NumberType(BigDecimal min, BigDecimal max, int scale, boolean takesNaN) implements TargetType {
    /** A decimal that holds any number, and the infinities. */
    public static final TargetType UNBOUNDED = (source, isKey) -> Optional.of(Conversion.NONE)
            .filter(any -> source.portable().family() == Family.INTEGER
                    || source.portable().family() == Family.DECIMAL);

    private static final Pattern ZERO_FRACTION = Pattern.compile("\\.0+\\z");
    private static final Conversion WITHOUT_POINT =
            Conversion.respelled(text -> ZERO_FRACTION.matcher(text).replaceFirst(""), text -> text);

    public static NumberType integer(int bits, boolean signed) {
        BigDecimal count = new BigDecimal(BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits));
        return new NumberType(signed ? count.negate() : BigDecimal.ZERO, count.subtract(BigDecimal.ONE), 0, false);
    }

    public static NumberType decimal(int digits, int scale, boolean signed, boolean takesNaN) {
        BigDecimal max = new BigDecimal(BigInteger.TEN.pow(digits).subtract(BigInteger.ONE), scale);
        return new NumberType(signed ? max.negate() : BigDecimal.ZERO, max, scale, takesNaN);
    }

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        PortableType type = source.portable();
        return switch (type.family()) {
            case BOOLEAN -> Optional.of(BooleanType.TO_DIGIT).filter(any -> scale == 0 && holds(integer(1, false)));
            case INTEGER ->
                Optional.of(Conversion.NONE.checking(holds(integer(type.size(), true)) ? null : this::flawOf));
            case DECIMAL -> {
                boolean holdsAll = type.isBounded() && holds(decimal(type.size(), type.scale(), true, true));
                boolean losesPoint = scale <= 0 && (!type.isBounded() || type.scale() > 0);
                yield Optional.of(
                        (losesPoint ? WITHOUT_POINT : Conversion.NONE).checking(holdsAll ? null : this::flawOf));
            }
            default -> Optional.empty();
        };
    }

    private boolean holds(NumberType other) {
        return scale >= other.scale && spans(other.min) && spans(other.max) && (takesNaN || !other.takesNaN);
    }

    private boolean spans(BigDecimal value) {
        return value.compareTo(min) >= 0 && value.compareTo(max) <= 0;
    }

    private @Nullable Unfit flawOf(byte[] cell) {
        if (isWord(cell)) {
            return takesNaN && cell[0] == 'N' ? null : Unfit.NON_FINITE;
        }
        BigDecimal value = new BigDecimal(new String(cell, UTF_8));
        boolean exact = value.scale() <= scale
                || value.signum() == 0
                || value.stripTrailingZeros().scale() <= scale;
        return exact && spans(value) ? null : Unfit.OUT_OF_RANGE;
    }

    /** Returns whether it is NaN or an infinity. */
    static boolean isWord(byte[] number) {
        return number[number.length - 1] > '9';
    }
}
