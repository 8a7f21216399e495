package io.penstock.model.time;

import java.time.Duration;

/** Words lengths of time for people. */
public final class Durations {
    private Durations() {}

    /** Rounds down, in the largest unit of which there are at least two. */
    public static String brief(Duration time) {
        if (time.toDays() >= 2) {
            return time.toDays() + " d";
        } else if (time.toHours() >= 2) {
            return time.toHours() + " h";
        }
        return time.toMinutes() >= 2 ? time.toMinutes() + " min" : time.toSeconds() + " s";
    }
}
