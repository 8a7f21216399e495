package io.penstock.sources.engine.admin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How safe a pipeline's place in the source's log is, and how current that log is.
 *
 * @param lost why the log that the pipeline needs is gone; null if it is still there
 * @param expiry for how long the source keeps log, whether or not it was read; null if age is no reason to drop it
 * @param place where the pipeline stands among the log's files
 * @param behind by how much the source trails its own primary, where the log's times do not show that; null if unknown
 */
public record LogRetention(
        @Nullable String lost,
        @Nullable Duration expiry,
        @Nullable String place,
        @Nullable Duration behind) {
    public static final LogRetention CLEAR = new LogRetention(null, null, null, Duration.ZERO);
}
