package io.penstock.sinks.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.row.Row;
import io.penstock.sinks.engine.Unfit;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one column's values get to the target. They keep the source's spelling until a statement is worded.
 *
 * @param check null if every value fits
 * @param respelling null if the target reads the source's text, and prints the same value
 */
public record Conversion(
        @Nullable ValueCheck check, @Nullable Respelling respelling) {
    public static final Conversion NONE = new Conversion(null, null);

    /** Each leaves a text that it does not know as it is, so that a stray row of the target can be named and deleted. */
    public record Respelling(UnaryOperator<String> toTarget, UnaryOperator<String> toSource) {}

    static Conversion respelled(UnaryOperator<String> toTarget, UnaryOperator<String> toSource) {
        return new Conversion(null, new Respelling(toTarget, toSource));
    }

    /** Returns the conversion with one more check, for the values that have passed the others. Only the first of all may find a NUL. */
    Conversion checking(@Nullable ValueCheck next) {
        ValueCheck first = check;
        if (first == null || next == null) {
            return new Conversion(first == null ? next : first, respelling);
        }
        return new Conversion(
                new ValueCheck() {
                    @Override
                    public @Nullable Unfit flawOf(byte[] cell) {
                        Unfit flaw = first.flawOf(cell);
                        return flaw != null ? flaw : next.flawOf(cell);
                    }

                    @Override
                    public byte[] withoutNul(byte[] cell) {
                        return first.withoutNul(cell);
                    }
                },
                respelling);
    }

    Conversion requiring(Predicate<String> fits, Unfit otherwise) {
        return checking(cell -> fits.test(new String(cell, UTF_8)) ? null : otherwise);
    }

    /** Adapts the conversion to a type that gives several texts one value. A key must have the one text that comes back, or two keys could become one. */
    Conversion withOneSpellingIf(boolean isKey) {
        return isKey
                ? checking(cell -> Arrays.equals(toSource(toTarget(cell)), cell) ? null : Unfit.INVALID_VALUE)
                : this;
    }

    public byte[] toTarget(byte[] cell) {
        return respelling == null ? cell : apply(respelling.toTarget(), cell);
    }

    /** Converts what the target prints to the source's spelling. */
    public byte[] toSource(byte[] cell) {
        return respelling == null ? cell : apply(respelling.toSource(), cell);
    }

    private static byte[] apply(UnaryOperator<String> change, byte[] cell) {
        return cell == Row.NULL || cell == Row.ABSENT ? cell : Row.cellOf(change.apply(new String(cell, UTF_8)));
    }
}
