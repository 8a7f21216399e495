package io.penstock.backup.parquet.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.List;

/** Dates as days, and times and timestamps as microseconds. Only years 1 to 9999, which every reader can show. */
final class TimeText {
    private static final int MICRO_DIGITS = 6;
    private static final long SECOND_MICROS = 1_000_000;
    private static final long DAY_MICROS = 86_400 * SECOND_MICROS;
    private static final int DATE_LENGTH = "2000-01-01".length();
    private static final int TIME_LENGTH = "00:00:00".length();
    private static final byte[] UTC = "+00".getBytes(UTF_8);

    interface Printer {
        byte[] print(long micros, int fractionDigits);
    }

    private TimeText() {}

    /** Postgres drops a fraction's trailing zeros, and MySQL pads it to the column's precision. */
    static List<TextStyle> styles(Printer printer, int precision) {
        TextStyle trimmed = new TextStyle("trimmed", micros -> printer.print(micros, significantDigits(micros)));
        return precision < 1 || precision > MICRO_DIGITS
                ? List.of(trimmed)
                : List.of(trimmed, new TextStyle("padded", micros -> printer.print(micros, precision)));
    }

    static long parseDate(CellScanner in) {
        int year = in.digits(4);
        in.expect('-');
        int month = in.digits(2);
        in.expect('-');
        int day = in.digits(2);
        boolean exists = year >= 1
                && month >= 1
                && month <= 12
                && day >= 1
                && day <= Month.of(month).length(Year.isLeap(year));
        return in.require(exists) ? LocalDate.of(year, month, day).toEpochDay() : 0;
    }

    static long parseTime(CellScanner in) {
        int hour = in.digits(2);
        in.expect(':');
        int minute = in.digits(2);
        in.expect(':');
        int second = in.digits(2);
        in.require(hour < 24 && minute < 60 && second < 60);
        int fraction = 0;
        if (in.skip('.')) {
            for (int index = 0; index < MICRO_DIGITS; index++) {
                fraction = 10 * fraction + in.digitOrZero();
            }
        }
        return (3600L * hour + 60L * minute + second) * SECOND_MICROS + fraction;
    }

    static long parseTimestamp(CellScanner in) {
        long days = parseDate(in);
        in.expect(' ');
        return days * DAY_MICROS + parseTime(in);
    }

    static long parseInstant(CellScanner in) {
        long micros = parseTimestamp(in);
        for (byte symbol : UTC) {
            in.expect((char) symbol);
        }
        return micros;
    }

    static byte[] printDate(long days) {
        byte[] text = new byte[DATE_LENGTH];
        putDate(days, text);
        return text;
    }

    static byte[] printTime(long micros, int fractionDigits) {
        byte[] text = new byte[timeLength(fractionDigits)];
        putTime(micros, fractionDigits, text, 0);
        return text;
    }

    static byte[] printTimestamp(long micros, int fractionDigits) {
        return timestampWithRoom(micros, fractionDigits, 0);
    }

    static byte[] printInstant(long micros, int fractionDigits) {
        byte[] text = timestampWithRoom(micros, fractionDigits, UTC.length);
        System.arraycopy(UTC, 0, text, text.length - UTC.length, UTC.length);
        return text;
    }

    private static byte[] timestampWithRoom(long micros, int fractionDigits, int suffixLength) {
        byte[] text = new byte[DATE_LENGTH + 1 + timeLength(fractionDigits) + suffixLength];
        putDate(Math.floorDiv(micros, DAY_MICROS), text);
        text[DATE_LENGTH] = ' ';
        putTime(Math.floorMod(micros, DAY_MICROS), fractionDigits, text, DATE_LENGTH + 1);
        return text;
    }

    private static void putDate(long days, byte[] text) {
        LocalDate date = LocalDate.ofEpochDay(days);
        Digits.put(date.getYear(), text, 0, 4);
        text[4] = '-';
        Digits.put(date.getMonthValue(), text, 5, 2);
        text[7] = '-';
        Digits.put(date.getDayOfMonth(), text, 8, 2);
    }

    private static void putTime(long micros, int fractionDigits, byte[] text, int at) {
        long seconds = micros / SECOND_MICROS;
        Digits.put(seconds / 3600, text, at, 2);
        text[at + 2] = ':';
        Digits.put(seconds / 60 % 60, text, at + 3, 2);
        text[at + 5] = ':';
        Digits.put(seconds % 60, text, at + 6, 2);
        if (fractionDigits > 0) {
            text[at + TIME_LENGTH] = '.';
            long fraction = micros % SECOND_MICROS / Digits.powerOfTen(MICRO_DIGITS - fractionDigits);
            Digits.put(fraction, text, at + TIME_LENGTH + 1, fractionDigits);
        }
    }

    private static int timeLength(int fractionDigits) {
        return TIME_LENGTH + (fractionDigits > 0 ? 1 + fractionDigits : 0);
    }

    private static int significantDigits(long micros) {
        int digits = MICRO_DIGITS;
        for (long rest = micros; digits > 0 && rest % 10 == 0; rest /= 10) {
            digits--;
        }
        return digits;
    }
}
