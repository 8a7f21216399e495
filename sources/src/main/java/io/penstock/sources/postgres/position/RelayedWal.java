package io.penstock.sources.postgres.position;

import io.penstock.model.position.Transaction;

/** The helper for changes that another program has read from the log. */
public final class RelayedWal {
    private RelayedWal() {}

    /** The result says enough for a read-back to wait until the transaction is visible, and no more. */
    public static Transaction transaction(long xid, long commitMillis) {
        return new Transaction(PostgresPosition.mark(0, 0, (int) xid), commitMillis, 0, 0);
    }
}
