package io.penstock.flinkcdc;

import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * A copied row, a change or a TRUNCATE. Rows have a cell for each of the source's columns, absent where Debezium's value is not exact.
 *
 * @param before only the key; null for a copied row, an insert and a TRUNCATE
 * @param after null for a delete and a TRUNCATE
 * @param origin null for a copied row
 */
record TableEvent(
        long table,
        @Nullable Row before,
        @Nullable Row after,
        @Nullable Origin origin) implements CdcEvent {
    /**
     * Where the event is in the log.
     *
     * @param transaction for a read-back to wait on
     * @param position in the connector's terms
     */
    record Origin(Transaction transaction, String position) {}

    boolean isTruncate() {
        return before == null && after == null;
    }
}
