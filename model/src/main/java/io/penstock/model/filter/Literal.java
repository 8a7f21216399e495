package io.penstock.model.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.row.ValueKind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A constant of a filter, in the form in which the source itself printed it. */
public sealed interface Literal extends Serializable {
    /** The order of a value that Java does not rank, such as NaN or a date before Christ. */
    int UNORDERED = Integer.MIN_VALUE;

    /** Returns -1, 0 or 1 as the value is below, at or above this literal; or {@link #UNORDERED}. */
    int orderOf(byte[] value);

    /** Returns an identity that equals that of every value which equals this literal, or null if values cannot be looked up. */
    default @Nullable Object identity() {
        return null;
    }

    /** Returns the identity of a value of the literal's column, or null if only a comparison can tell. */
    default @Nullable Object identityOf(byte[] value) {
        return null;
    }

    /** Returns empty if Java cannot compare values of this kind with this text in that way. */
    static Optional<Literal> of(ValueKind kind, Operator operator, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return switch (kind) {
            case INTEGER, DECIMAL ->
                Numeric.isPlain(bytes) ? Optional.of(new Numeric(new BigDecimal(text))) : Optional.empty();
            case DATE, TIMESTAMP, INSTANT -> Moment.isPlain(bytes) ? Optional.of(new Moment(bytes)) : Optional.empty();
            case BOOLEAN, UUID -> Optional.of(new Bytes(bytes));
            case EXACT_TEXT -> operator.needsOrder() ? Optional.empty() : Optional.of(new Bytes(bytes));
            case OTHER -> Optional.empty();
        };
    }

    record Bytes(byte[] bytes) implements Literal {
        @Override
        public Object identity() {
            return identityOf(bytes);
        }

        @Override
        public Object identityOf(byte[] value) {
            return ByteBuffer.wrap(value);
        }

        @Override
        public int orderOf(byte[] value) {
            return Integer.signum(Arrays.compareUnsigned(value, bytes));
        }
    }

    record Numeric(BigDecimal number) implements Literal {
        @Override
        public Object identity() {
            return number.stripTrailingZeros();
        }

        @Override
        public @Nullable Object identityOf(byte[] value) {
            return isPlain(value) ? new BigDecimal(new String(value, UTF_8)).stripTrailingZeros() : null;
        }

        @Override
        public int orderOf(byte[] value) {
            return isPlain(value) ? new BigDecimal(new String(value, UTF_8)).compareTo(number) : UNORDERED;
        }

        private static boolean isPlain(byte[] value) {
            return endsInDigit(value);
        }
    }

    /** With a year of four digits and no era, ISO text sorts as time does. */
    record Moment(byte[] bytes) implements Literal {
        private static final int YEAR_DIGITS = 4;

        @Override
        public int orderOf(byte[] value) {
            return isPlain(value) ? Integer.signum(Arrays.compareUnsigned(value, bytes)) : UNORDERED;
        }

        private static boolean isPlain(byte[] value) {
            return value.length > YEAR_DIGITS && value[YEAR_DIGITS] == '-' && endsInDigit(value);
        }
    }

    private static boolean endsInDigit(byte[] value) {
        return value.length > 0 && value[value.length - 1] >= '0' && value[value.length - 1] <= '9';
    }
}
