package io.penstock.backup.parquet.codec;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.penstock.model.row.Row;
import java.util.List;

/** Floating-point numbers, as their bits. Jackson prints them, since the JDK's digits differ between versions. */
final class FloatText {
    static final List<TextStyle> FLOAT_STYLES = List.of(
            new TextStyle("general", bits -> general(NumberOutput.toString(Float.intBitsToFloat((int) bits), true), 6)),
            new TextStyle("java", bits -> Row.cellOf(shortest(Float.intBitsToFloat((int) bits)))));
    static final List<TextStyle> DOUBLE_STYLES = List.of(
            new TextStyle("general", bits -> general(shortest(Double.longBitsToDouble(bits)), 15)),
            new TextStyle("java", bits -> Row.cellOf(shortest(Double.longBitsToDouble(bits)))));

    private static final int LEAST_PLAIN_EXPONENT = -4;

    private FloatText() {}

    static long parseFloat(CellScanner in) {
        String text = in.rest();
        try {
            float value = NumberInput.parseFloat(text, true);
            in.require(isInRange(value, text));
            return Float.floatToIntBits(value);
        } catch (NumberFormatException e) {
            in.require(false);
            return 0;
        }
    }

    static long parseDouble(CellScanner in) {
        String text = in.rest();
        try {
            double value = NumberInput.parseDouble(text, true);
            in.require(isInRange(value, text));
            return Double.doubleToLongBits(value);
        } catch (NumberFormatException e) {
            in.require(false);
            return 0;
        }
    }

    /** Parsing rounds a number that is too large to infinity. */
    private static boolean isInRange(double value, String text) {
        return !Double.isInfinite(value) || text.endsWith("Infinity");
    }

    private static String shortest(double value) {
        return NumberOutput.toString(value, true);
    }

    /** Rewrites Java's notation as that of C's %g, which Postgres uses. */
    private static byte[] general(String java, int leastScientificExponent) {
        int point = java.indexOf('.');
        if (point < 0) {
            return Row.cellOf(java);
        }
        int sign = java.charAt(0) == '-' ? 1 : 0;
        int mark = java.indexOf('E');
        int exponent = mark < 0 ? point - sign - 1 : Integer.parseInt(java, mark + 1, java.length(), 10);
        if (mark < 0 && exponent < leastScientificExponent) {
            return Row.cellOf(java.endsWith(".0") ? java.substring(0, point) : java);
        }
        StringBuilder digits =
                new StringBuilder().append(java, sign, point).append(java, point + 1, mark < 0 ? java.length() : mark);
        while (digits.charAt(digits.length() - 1) == '0') {
            digits.setLength(digits.length() - 1);
        }
        if (exponent < LEAST_PLAIN_EXPONENT || exponent >= leastScientificExponent) {
            placePoint(digits, 1);
            digits.append(exponent < 0 ? "e-" : "e+")
                    .append(Math.abs(exponent) < 10 ? "0" : "")
                    .append(Math.abs(exponent));
        } else {
            placePoint(digits, exponent + 1);
        }
        return Row.cellOf(digits.insert(0, java, 0, sign).toString());
    }

    private static void placePoint(StringBuilder digits, int wholeDigits) {
        if (wholeDigits <= 0) {
            digits.insert(0, "0." + "0".repeat(-wholeDigits));
        } else if (wholeDigits < digits.length()) {
            digits.insert(wholeDigits, '.');
        } else {
            digits.append("0".repeat(wholeDigits - digits.length()));
        }
    }
}
