package io.penstock.backup.parquet.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.LongStream;

/** Decimal and hexadecimal digits, as bytes. */
public final class Digits {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();
    private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

    private Digits() {}

    static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** Returns how many digits a number that is not negative has. */
    static int count(long value) {
        int count = 1;
        while (count < POWERS_OF_TEN.length && value >= POWERS_OF_TEN[count]) {
            count++;
        }
        return count;
    }

    /** Puts a number's last digits, with leading zeros, and gives the number that the others make. */
    static long put(long value, byte[] text, int at, int count) {
        long rest = value;
        for (int index = at + count - 1; index >= at; index--) {
            long next = rest / 10;
            text[index] = (byte) ('0' + (rest - 10 * next));
            rest = next;
        }
        return rest;
    }

    public static void putHex(byte value, byte[] text, int at) {
        text[at] = HEX[value >> 4 & 0xf];
        text[at + 1] = HEX[value & 0xf];
    }

    /** Returns the byte that two digits of either case spell, or a negative number. */
    static int hexPair(byte[] text, int at) {
        return Character.digit(text[at] & 0xff, 16) << 4 | Character.digit(text[at + 1] & 0xff, 16);
    }

    static boolean hasUpperCase(byte[] hex) {
        boolean found = false;
        for (byte digit : hex) {
            found |= Character.isUpperCase(digit & 0xff);
        }
        return found;
    }
}
