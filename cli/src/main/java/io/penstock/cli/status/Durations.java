package io.penstock.cli.status;

import java.time.Duration;

/** Lengths of time, for people. */
public final class Durations {
    private Durations() {}

    /** Rounded down, in the largest unit of which there are at least two. */
    public static String brief(Duration time) {
        if (time.toDays() >= 2) {
            return time.toDays() + " d";
        } else if (time.toHours() >= 2) {
            return time.toHours() + " h";
        }
        return time.toMinutes() >= 2 ? time.toMinutes() + " min" : time.toSeconds() + " s";
    }
}
