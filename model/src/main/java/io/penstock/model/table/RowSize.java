package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;

/** The limit on one row. */
public final class RowSize {
    private static final long MAX_ROW_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private RowSize() {}

    /** Returns a delivered row, unless it is too large to be held the few times over that its way to the sinks takes. */
    public static Row requireFits(TablePlan table, Row row) {
        if (row.heapBytes() > MAX_ROW_BYTES) {
            throw new PenstockException(
                    ErrorCode.ROW_TOO_LARGE,
                    "Cannot deliver %s of %s: it takes %d MB, more than a quarter of the heap. Raise -Xmx in PENSTOCK_JAVA_OPTS, or exclude its large column, and run again."
                            .formatted(RowNames.of(table, row), table.name(), row.heapBytes() >> 20));
        }
        return row;
    }
}
