package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;

/** The limit on one row. */
public final class RowSize {
    public static final long MAX_BYTES = HeapShare.ROW.bytes();

    private RowSize() {}

    /** Returns a delivered row, unless it is too large to be held the few times over that its way to the sinks takes. */
    public static Row requireFits(TablePlan table, Row row) {
        if (row.heapBytes() > MAX_BYTES) {
            throw refusal(table, RowNames.of(table, row));
        }
        return row;
    }

    public static PenstockException refusal(TablePlan table, String row) {
        return new PenstockException(
                ErrorCode.ROW_TOO_LARGE,
                "Cannot deliver %s of %s: it takes more than the %d MB that a row may in this heap. Raise -Xmx in PENSTOCK_JAVA_OPTS to 16 times its size, or exclude its large column, and run again."
                        .formatted(row, table.name(), MAX_BYTES >> 20));
    }
}
