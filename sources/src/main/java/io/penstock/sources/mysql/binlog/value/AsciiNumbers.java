package io.penstock.sources.mysql.binlog.value;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Numbers as ASCII, without a String on the way. */
public final class AsciiNumbers {
    private AsciiNumbers() {}

    /** Spells a number that is not negative, with zeros in front. */
    public static byte[] padded(long value, int count) {
        byte[] text = new byte[count];
        put(text, 0, count, value);
        return text;
    }

    public static byte[] of(long value, boolean unsigned) {
        if (value < 0) {
            return (unsigned ? Long.toUnsignedString(value) : Long.toString(value)).getBytes(UTF_8);
        }
        int count = 1;
        for (long rest = value / 10; rest > 0; rest /= 10) {
            count++;
        }
        return padded(value, count);
    }

    static void put(byte[] text, int at, int count, long value) {
        long rest = value;
        for (int index = at + count - 1; index >= at; index--) {
            text[index] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
    }
}
