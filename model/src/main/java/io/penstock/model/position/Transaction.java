package io.penstock.model.position;

/**
 * A committed source transaction. A stretch of log with nothing for us is a transaction of no changes.
 *
 * @param mark its place in the log, which only its engine can read
 * @param commitMillis by the source's clock
 * @param changes rows changed in captured tables, before any filter
 * @param logEvents the same work in the log's own unit
 * @param currentAsOfMillis every commit before this time has been read; earlier than its own where shards run apart
 * @param confirmed whether it is known that no DDL has changed rows without events, up to and including it. See {@code CatalogCheck}
 */
public record Transaction(
        byte[] mark, long commitMillis, long changes, long logEvents, long currentAsOfMillis, boolean confirmed) {
    /** Makes a transaction of a log that tells of all DDL. */
    public Transaction(byte[] mark, long commitMillis, long changes, long logEvents, long currentAsOfMillis) {
        this(mark, commitMillis, changes, logEvents, currentAsOfMillis, true);
    }

    /** Makes a transaction of a log that is in the order of its commits. */
    public Transaction(byte[] mark, long commitMillis, long changes, long logEvents) {
        this(mark, commitMillis, changes, logEvents, commitMillis);
    }
}
