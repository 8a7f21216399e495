package io.penstock.sources.mysql.binlog.value;

import io.penstock.model.error.Counts;
import java.util.Arrays;

/** The stored form of DECIMAL: big-endian groups of nine digits, the first bit flipped, and all bits flipped if it is negative. */
public final class Decimals {
    private static final int GROUP_DIGITS = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private Decimals() {}

    static int storedBytes(int precision, int scale) {
        if (precision < 1 || scale > precision) {
            throw Bytes.unreadable(
                    "a decimal has %s, with %d after the point".formatted(Counts.of(precision, "digit"), scale));
        }
        return bytesFor(precision - scale) + bytesFor(scale);
    }

    /** Spells the value as a query prints it. */
    public static byte[] text(Bytes value, int precision, int scale) {
        byte[] stored = value.take(storedBytes(precision, scale));
        boolean negative = stored[0] >= 0;
        stored[0] ^= Byte.MIN_VALUE;
        for (int index = 0; negative && index < stored.length; index++) {
            stored[index] = (byte) ~stored[index];
        }
        Bytes groups = new Bytes(stored, 0, stored.length);
        // Room for a sign and a lone zero comes first.
        byte[] text = new byte[2 + precision + (scale > 0 ? 1 : 0)];
        text[1] = '0';
        int point = 2 + precision - scale;
        for (int at = 2, digits; at < point; at += digits) {
            digits = (point - at - 1) % GROUP_DIGITS + 1;
            AsciiNumbers.put(text, at, digits, groups.bigEndian(BYTES_FOR_DIGITS[digits]));
        }
        for (int at = point + 1, digits; at < text.length; at += digits) {
            text[point] = '.';
            digits = Math.min(text.length - at, GROUP_DIGITS);
            AsciiNumbers.put(text, at, digits, groups.bigEndian(BYTES_FOR_DIGITS[digits]));
        }
        int first = 1;
        while (first < point - 1 && text[first] == '0') {
            first++;
        }
        if (negative) {
            text[--first] = '-';
        }
        return Arrays.copyOfRange(text, first, text.length);
    }

    private static int bytesFor(int digits) {
        return digits / GROUP_DIGITS * Integer.BYTES + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
    }
}
