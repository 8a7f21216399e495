package io.penstock.sources.engine.admin;

import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.Serializable;
import java.time.Duration;

/**
 * How a first copy stands against a source that drops its log by age. That copy reads every table before any of the log.
 *
 * @param rows all that the tables have, since the copy scans those that do not match too
 * @param retention for how long the source keeps its log
 * @param retentionIsKnown false if that is only the least that such a server is known to give
 * @param remedy a sentence on how to keep the log for longer
 */
public record CopyForecast(long rows, long bytes, Duration retention, boolean retentionIsKnown, String remedy)
        implements Serializable {
    // These are the speeds of a slow copy and a very fast one. The sizes are the server's guesses, so each comparison
    // has a margin too.
    private static final long SLOW_ROWS_PER_SECOND = 10_000;
    private static final long SLOW_BYTES_PER_SECOND = 5L << 20;
    private static final long FAST_ROWS_PER_SECOND = 2_000_000;
    private static final long MARGIN = 4;

    /** Takes the limit on the rows that the copy reads in a second, or zero if there is none. */
    public boolean mayOutlastLog(long limit) {
        long rate = limit > 0 ? Math.min(limit, SLOW_ROWS_PER_SECOND) : SLOW_ROWS_PER_SECOND;
        return Math.max(rows / rate, bytes / SLOW_BYTES_PER_SECOND) * MARGIN > retention.toSeconds();
    }

    /** Refuses only what even a very fast copy could not do. It serves a job that cannot copy beside the log. */
    public void requireInTime() {
        if (retentionIsKnown && rows / FAST_ROWS_PER_SECOND > retention.toSeconds() * MARGIN) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot begin the copy: %s, so the log would be gone before the copy has ended. %s"
                            .formatted(evidence(), remedy));
        }
    }

    /** Describes the forecast in words that follow "because". */
    public String evidence() {
        return "the source %s its log for only %s, and the tables have an estimated %s"
                .formatted(
                        retentionIsKnown ? "keeps" : "may keep",
                        Counts.of(retention.toSeconds(), "second"),
                        Counts.of(rows, "row"));
    }

    /** Adds up the forecasts of two servers that each hold a share of the rows. */
    public CopyForecast plus(CopyForecast other) {
        CopyForecast shorter = retention.compareTo(other.retention) <= 0 ? this : other;
        return new CopyForecast(
                rows + other.rows, bytes + other.bytes, shorter.retention, shorter.retentionIsKnown, shorter.remedy);
    }
}
