package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;

/** The limit on one row. */
public final class RowSize {
    public static final long MAX_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 8, 1000L << 20);

    private RowSize() {}

    /** Returns a delivered row, unless it is too large to be held the few times over that its way to the sinks takes. */
    public static Row requireFits(TablePlan table, Row row) {
        if (row.heapBytes() > MAX_BYTES) {
            throw refusal(table, RowNames.of(table, row), row.heapBytes());
        }
        return row;
    }

    public static PenstockException refusal(TablePlan table, String row, long bytes) {
        return new PenstockException(
                ErrorCode.ROW_TOO_LARGE,
                "Cannot deliver %s of %s: it takes %d MB, and the limit is an eighth of the heap, or %d MB. Raise -Xmx in PENSTOCK_JAVA_OPTS, or exclude its large column, and run again."
                        .formatted(row, table.name(), bytes >> 20, MAX_BYTES >> 20));
    }
}
