package io.penstock.functions.mask;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Moves a date to another day of its year. One offset for all dates would keep their order, but anyone who knew a single real date could then undo it.
 */
final class Dates {
    private static final Pattern DATE = Pattern.compile("(\\d{4,7})-(0\\d|1[0-2])-([0-2]\\d|3[01])");
    // MySQL lets a month or a day be zero, and in one mode a day be past the month's end.
    private static final int DAYS = 32;
    private static final BigInteger CELLS = BigInteger.valueOf(13 * DAYS);

    /** The days at which some type's range begins or ends. No date is moved across one, or to one. */
    private static final List<LocalDate> LIMITS = List.of(
            LocalDate.of(-4713, 11, 24),
            LocalDate.of(1970, 1, 1),
            LocalDate.of(2038, 1, 19),
            LocalDate.of(2106, 2, 7),
            LocalDate.of(9999, 12, 31));

    private final Keyed keyed;

    Dates(Keyed keyed) {
        this.keyed = keyed;
    }

    /** A time of day stays. Returns empty unless the text begins with a date. */
    Optional<String> shift(String text) {
        Matcher date = DATE.matcher(text);
        if (!date.lookingAt()) {
            return Optional.empty();
        }
        int written = Integer.parseInt(date.group(1));
        int year = text.endsWith(" BC") ? 1 - written : written;
        int cell = Integer.parseInt(date.group(2)) * DAYS + Integer.parseInt(date.group(3));
        Permutation cycle = new Permutation(keyed, keyed.tweak("date", Integer.toString(year)), CELLS);
        int moved = cell;
        if (cell != 0) {
            int kind = kindOf(year, cell);
            do {
                moved = cycle.forward(BigInteger.valueOf(moved)).intValue();
            } while (moved == 0 || kindOf(year, moved) != kind);
        }
        return Optional.of(
                date.group(1) + twoDigits(moved / DAYS) + twoDigits(moved % DAYS) + text.substring(date.end()));
    }

    /** A column that holds one day of a kind holds all of them. */
    private static int kindOf(int year, int cell) {
        int month = cell / DAYS;
        int day = cell % DAYS;
        if (month == 0 || day == 0) {
            return Integer.MIN_VALUE;
        } else if (!YearMonth.of(year, month).isValidDay(day)) {
            return Integer.MAX_VALUE;
        }
        LocalDate date = LocalDate.of(year, month, day);
        return Collections.binarySearch(LIMITS, date);
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "-0" : "-") + number;
    }
}
