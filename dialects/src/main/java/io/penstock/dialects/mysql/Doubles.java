package io.penstock.dialects.mysql;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;

/** Floating-point numbers as text. */
public final class Doubles {
    private static final int MAX_PLAIN_DIGITS = 15;

    private Doubles() {}

    /** Returns the fewest digits that read back as the value. Double.toString differs between JDKs, which a key must not. */
    public static String shortest(double value) {
        return NumberOutput.toString(value, true);
    }

    /** Prints the number as MySQL does inside a JSON document. */
    public static String asInJson(double value) {
        if (value == 0) {
            return shortest(value);
        }
        // Java keeps two digits where one is enough, which shows only among the smallest numbers.
        BigDecimal number = new BigDecimal(shortest(value)).stripTrailingZeros();
        BigDecimal oneDigit = number.round(new MathContext(1));
        if (oneDigit.doubleValue() == value) {
            number = oneDigit.stripTrailingZeros();
        }
        int wholeDigits = number.precision() - number.scale();
        if (wholeDigits > -MAX_PLAIN_DIGITS && (wholeDigits <= MAX_PLAIN_DIGITS || number.scale() > 0)) {
            return number.toPlainString() + (number.scale() > 0 ? "" : ".0");
        }
        return number.scaleByPowerOfTen(1 - wholeDigits).toPlainString() + "e" + (wholeDigits - 1);
    }

    /** MySQL's JSON parser can be off in the last digit, unless both the digits and the power of ten are exact doubles. */
    public static boolean parsesExactlyInJson(String text) {
        BigDecimal number = new BigDecimal(text);
        return number.precision() <= MAX_PLAIN_DIGITS && Math.abs(number.scale()) <= 22;
    }
}
