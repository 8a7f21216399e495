package io.penstock.sources.mysql.binlog.value;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;

/**
 * Dates and times as a query prints them. They go from bit fields straight to text, since no type of Java's holds a zero
 * month or a negative time. The packed form has the whole seconds' fields above 24 bits of microseconds.
 */
public final class Temporals {
    private static final int MICROS_BITS = 24;
    private static final int[] MICROS_PER_DIGIT = {1_000_000, 100_000, 10_000, 1000, 100, 10, 1};
    private static final int DATE_CHARS = 10;
    private static final int CLOCK_CHARS = 8;

    private Temporals() {}

    public static byte[] date(Bytes value) {
        long fields = value.unsigned(3);
        return putDate(new byte[DATE_CHARS], fields >> 9, fields >> 5 & 15, fields & 31);
    }

    public static byte[] dateTime(Bytes value, int digits) {
        return packedDateTime(unpack(value, 5, digits), digits);
    }

    public static byte[] time(Bytes value, int digits) {
        return packedTime(unpack(value, 3, digits), digits);
    }

    /** Prints the timestamp in UTC. The epoch itself stands for the zero date. */
    public static byte[] timestamp(Bytes value, int digits) {
        long seconds = value.bigEndian(4);
        int fractionBytes = (digits + 1) / 2;
        long micros = value.bigEndian(fractionBytes) * MICROS_PER_DIGIT[2 * fractionBytes];
        if (seconds == 0 && micros == 0) {
            return packedDateTime(0, digits);
        }
        LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        long day = (time.getYear() * 13L + time.getMonthValue()) << 5 | time.getDayOfMonth();
        int clock = time.getHour() << 12 | time.getMinute() << 6 | time.getSecond();
        return packedDateTime((day << 17 | clock) << MICROS_BITS | micros, digits);
    }

    static byte[] packedDate(long packed) {
        return Arrays.copyOf(packedDateTime(packed, 0), DATE_CHARS);
    }

    static byte[] packedDateTime(long packed, int digits) {
        long day = packed >> (MICROS_BITS + 17);
        byte[] text =
                putDate(new byte[DATE_CHARS + 1 + clockChars(digits)], (day >> 5) / 13, (day >> 5) % 13, day & 31);
        text[DATE_CHARS] = ' ';
        return putClock(text, 2, packed & (1L << (MICROS_BITS + 17)) - 1, digits);
    }

    static byte[] packedTime(long packed, int digits) {
        long size = Math.abs(packed);
        int hourDigits = size >> (MICROS_BITS + 12) > 99 ? 3 : 2;
        byte[] text = new byte[(packed < 0 ? 1 : 0) + hourDigits - 2 + clockChars(digits)];
        text[0] = '-';
        return putClock(text, hourDigits, size, digits);
    }

    /** The stored form is one big-endian number, biased so that it sorts, with only as many bytes of fraction as it needs. */
    private static long unpack(Bytes value, int wholeBytes, int digits) {
        int fractionBytes = (digits + 1) / 2;
        int bytes = wholeBytes + fractionBytes;
        long signed = value.bigEndian(bytes) - (1L << (Byte.SIZE * bytes - 1));
        long size = Math.abs(signed);
        int fractionBits = Byte.SIZE * fractionBytes;
        long micros = (size & (1L << fractionBits) - 1) * MICROS_PER_DIGIT[2 * fractionBytes];
        return Long.signum(signed) * (size >> fractionBits << MICROS_BITS | micros);
    }

    private static int clockChars(int digits) {
        return CLOCK_CHARS + (digits > 0 ? 1 + digits : 0);
    }

    private static byte[] putDate(byte[] text, long year, long month, long day) {
        AsciiNumbers.put(text, 0, 4, year);
        text[4] = '-';
        AsciiNumbers.put(text, 5, 2, month);
        text[7] = '-';
        AsciiNumbers.put(text, 8, 2, day);
        return text;
    }

    /** Writes the time of day at the end of the text. */
    private static byte[] putClock(byte[] text, int hourDigits, long packed, int digits) {
        int at = text.length - clockChars(digits);
        long clock = packed >> MICROS_BITS;
        AsciiNumbers.put(text, at + 2 - hourDigits, hourDigits, clock >> 12);
        text[at + 2] = ':';
        AsciiNumbers.put(text, at + 3, 2, clock >> 6 & 63);
        text[at + 5] = ':';
        AsciiNumbers.put(text, at + 6, 2, clock & 63);
        if (digits > 0) {
            text[at + CLOCK_CHARS] = '.';
            AsciiNumbers.put(
                    text, at + CLOCK_CHARS + 1, digits, (packed & (1 << MICROS_BITS) - 1) / MICROS_PER_DIGIT[digits]);
        }
        return text;
    }
}
