package io.penstock.backup.parquet.codec;

import io.penstock.model.row.Row;
import java.math.BigDecimal;

/** Integers, and decimals whose unscaled value fits a long. */
final class DecimalText {
    private DecimalText() {}

    static long parse(CellScanner in, int scale, long min, long max) {
        boolean negative = in.skip('-');
        in.require(in.atDigit());
        // Counts downwards, as the least long has no positive twin.
        long negated = 0;
        while (in.atDigit()) {
            negated = append(in, negated);
        }
        boolean hasPoint = in.skip('.');
        for (int index = 0; index < scale; index++) {
            negated = append(in, negated);
        }
        if (hasPoint) {
            in.skipZeros();
        }
        in.require(negated >= (negative ? min : -max));
        return negative ? negated : -negated;
    }

    private static long append(CellScanner in, long negated) {
        long longer = 10 * negated - in.digitOrZero();
        in.require(negated >= Long.MIN_VALUE / 10 && longer <= 0);
        return longer;
    }

    static byte[] print(long unscaled, int scale) {
        if (unscaled == Long.MIN_VALUE) {
            return Row.cellOf(BigDecimal.valueOf(unscaled, scale).toPlainString());
        }
        long magnitude = Math.abs(unscaled);
        int sign = unscaled < 0 ? 1 : 0;
        int wholeDigits = Math.max(Digits.count(magnitude) - scale, 1);
        byte[] text = new byte[sign + wholeDigits + (scale > 0 ? 1 + scale : 0)];
        if (unscaled < 0) {
            text[0] = '-';
        }
        if (scale > 0) {
            text[sign + wholeDigits] = '.';
        }
        long whole = Digits.put(magnitude, text, text.length - scale, scale);
        Digits.put(whole, text, sign, wholeDigits);
        return text;
    }
}
