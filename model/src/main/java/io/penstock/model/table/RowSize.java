package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;

/** The limit on one row. */
public final class RowSize {
    public static final long MAX_BYTES = HeapShare.ROW.bytes();

    /** This is more than sixteen, since a collector keeps a part of the heap for itself. */
    private static final int HEAP_PER_ROW = 20;

    private RowSize() {}

    /** Returns a delivered row, unless it is too large to be held the few times over that its way to the sinks takes. */
    public static Row requireFits(TablePlan table, Row row) {
        if (row.heapBytes() > MAX_BYTES) {
            throw refusal(table, RowNames.of(table, row), row.heapBytes());
        }
        return row;
    }

    public static PenstockException refusal(TablePlan table, String row, long bytes) {
        long megabytes = (bytes >> 20) + 1;
        String remedy = bytes > HeapShare.ROW.mostBytes()
                ? "No heap is enough for it, so exclude its large column from the pipeline, and run again."
                : "Run again with PENSTOCK_JAVA_OPTS=-Xmx%dm, or exclude its large column from the pipeline."
                        .formatted(HEAP_PER_ROW * megabytes);
        return new PenstockException(
                ErrorCode.ROW_TOO_LARGE,
                "Cannot deliver %s of %s: it takes %d MB, and in this heap a row may take %d MB. %s"
                        .formatted(row, table.name(), megabytes, MAX_BYTES >> 20, remedy));
    }
}
