package io.penstock.model.error;

import java.util.Locale;

/** Says how many there are of something, for people. */
public final class Counts {
    private Counts() {}

    /** Gives text such as "1 row" and "1,200 rows". The noun must take a plain s. */
    public static String of(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
