package io.penstock.backup.chain;

import java.time.Instant;

/** Which restore point is wanted: the last one that is no later than both limits. */
public record Goal(long window, long millis) {
    public static final Goal NEWEST = new Goal(Long.MAX_VALUE, Long.MAX_VALUE);

    public static Goal window(long number) {
        return new Goal(number, Long.MAX_VALUE);
    }

    public static Goal time(Instant time) {
        return new Goal(Long.MAX_VALUE, time.toEpochMilli());
    }

    boolean isTime() {
        return millis != Long.MAX_VALUE;
    }

    boolean isWindow() {
        return window != Long.MAX_VALUE;
    }
}
