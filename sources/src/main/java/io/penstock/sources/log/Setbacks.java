package io.penstock.sources.log;

import java.time.Duration;

/** Counts how often DDL has outdated a table before the scopes could go live, so that one which keeps changing is not copied all the time. */
final class Setbacks {
    private static final int TOLERATED = 3;
    private static final long FIRST_DELAY_MILLIS = 250;
    private static final long LONGEST_DELAY_MILLIS = 30_000;

    private int count;
    private boolean hasCopied;

    void noteCopy() {
        hasCopied = true;
    }

    /** @param wasLive whether every scope had gone live since the last one */
    void note(boolean wasLive) {
        count = wasLive ? 1 : count + (hasCopied ? 1 : 0);
        hasCopied = false;
    }

    /** Returns the reason for a copy, as the user is told it. */
    String explain(String reason) {
        return count < TOLERATED
                ? reason
                : "%s, and such changes have kept the scope from going live %d times in a row".formatted(reason, count);
    }

    /** Returns for how long the log is read before the next copy begins. */
    Duration delay() {
        return Duration.ofMillis(
                count < TOLERATED
                        ? 0
                        : Math.min(FIRST_DELAY_MILLIS << Math.min(count - TOLERATED, Byte.SIZE), LONGEST_DELAY_MILLIS));
    }
}
