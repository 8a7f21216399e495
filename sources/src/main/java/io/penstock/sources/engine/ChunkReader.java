package io.penstock.sources.engine;

import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads key ranges, each in its own short transaction. A bound is a key's cells, or its first ones; null is the table's end. */
public interface ChunkReader extends AutoCloseable {
    /** Returns how many rows make a chunk: enough to be worth a query, and few enough to be cheap to read again. */
    static long rowsPerChunk(long bytesPerRow) {
        return Math.max(1, Math.min(50_000, (64L << 20) / Math.max(1, bytesPerRow)));
    }

    /**
     * Returns the last key of the chunk that follows {@code after}; null if the rest of the table fits in one. A table without a
     * unique key is always one chunk, since every range of it could cost a scan of all of it.
     *
     * @param wanted SQL that passes every row which will be read. Only those count, if an index finds them for less than a walk of all keys
     */
    @Nullable
    Row nextBound(TablePlan table, String wanted, @Nullable Row after, long maxRows);

    /** Returns the rows that counted in the range which {@link #nextBound} has just given. */
    long count(TablePlan table, @Nullable Row after, @Nullable Row upTo);

    /** Gives the delivered columns of each matching row in the range. */
    void read(TablePlan table, @Nullable Row after, @Nullable Row upTo, Consumer<Row> rows);

    /**
     * Outdates the table if it is gone, or if its planned columns or key are no longer as the plan has them. Columns may have been
     * added. It is asked after each chunk, and after a failure that DDL could explain.
     */
    void requireAsPlanned(TablePlan table);

    /** Reads one chunk after another, so the rows are not all as of one moment. */
    default void readAll(TablePlan table, Consumer<Row> rows) {
        Row after = null;
        do {
            Row upTo = nextBound(table, table.where(), after, Long.MAX_VALUE);
            read(table, after, upTo, rows);
            after = upTo;
        } while (after != null);
    }

    @Override
    void close();
}
