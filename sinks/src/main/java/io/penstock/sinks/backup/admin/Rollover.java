package io.penstock.sinks.backup.admin;

import io.penstock.backup.write.WindowWriter;
import java.io.Serializable;
import java.time.Duration;

/**
 * When a window closes: at the first commit at which it has reached any of these.
 *
 * @param maxChanges rows changed within the scope
 * @param maxEvents in the log's own unit, whatever the transactions held
 * @param maxBytes of the changes' text, before compression
 */
public record Rollover(long maxChanges, long maxEvents, long maxBytes, Duration maxAge) implements Serializable {
    public static final Rollover DEFAULT = new Rollover(1_000_000, Long.MAX_VALUE, 256L << 20, Duration.ofMinutes(5));

    public boolean isDue(WindowWriter window, long ageMillis) {
        return window.changes() >= maxChanges
                || window.logEvents() >= maxEvents
                || window.changeBytes() >= maxBytes
                || ageMillis >= maxAge.toMillis();
    }
}
