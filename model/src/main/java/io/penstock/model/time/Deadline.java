package io.penstock.model.time;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;

/** A bounded wait for something that can only be polled. */
public final class Deadline {
    private static final long MAX_PAUSE_MILLIS = 500;

    private final long endNanos;
    private long pauseMillis = 1;

    private Deadline(Duration limit) {
        endNanos = System.nanoTime() + limit.toNanos();
    }

    public static Deadline after(Duration limit) {
        return new Deadline(limit);
    }

    public boolean hasPassed() {
        return System.nanoTime() - endNanos >= 0;
    }

    /** Pauses, twice as long each time. Returns false, at once, when the time is up. */
    public boolean pause() {
        if (hasPassed()) {
            return false;
        }
        rest(Duration.ofMillis(pauseMillis));
        pauseMillis = Math.min(pauseMillis * 2, MAX_PAUSE_MILLIS);
        return true;
    }

    /** Sleeps, unless it is interrupted. */
    public static void rest(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(ErrorCode.UNREACHABLE, "Interrupted while waiting for a server.", e);
        }
    }
}
