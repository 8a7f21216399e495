package io.penstock.model.stream;

import io.penstock.model.Transaction;
import io.penstock.model.filter.Verdict;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record between two operators. Elements are never modified, and never stored: checkpoints are aligned. All but
 * copied rows are numbered in the log's order, from one at each start.
 */
public sealed interface Element {
    long sequence();

    /** An element about one row, which goes to the subtask that owns the row's key. */
    sealed interface Keyed extends Element {
        RowKey key();

        @Nullable
        Row row();
    }

    /** A matching row that the copy read. Copied rows have no order. */
    record Copied(RowKey key, int generation, Row row) implements Keyed {
        @Override
        public long sequence() {
            return 0;
        }
    }

    /**
     * A judged change, on its way to the scope function.
     *
     * @param row null unless it matches; it may be partial
     * @param newKey no row had this key before
     */
    record Change(
            long sequence,
            RowKey key,
            Verdict verdict,
            @Nullable Row row,
            boolean newKey,
            Stamp stamp) implements Keyed {
        public boolean mayNeedReadBack() {
            return verdict == Verdict.UNKNOWN || (row != null && row.isPartial());
        }
    }

    /**
     * Where a change stands.
     *
     * @param generation its table's, which each TRUNCATE raises
     * @param replayed a sink already holds its transaction
     * @param behindCopy the copy may have seen its transaction
     * @param transaction null unless the change may need a read-back
     */
    record Stamp(
            int generation,
            boolean replayed,
            boolean behindCopy,
            @Nullable Transaction transaction) {
        /** For a change whose transaction is still being read. */
        public static final Stamp PENDING = new Stamp(0, false, false, null);
    }

    /**
     * What a sink must do to one row. A delete whose move is NONE is a precaution, for the target alone.
     *
     * @param row null for a delete; partial for an update of the cells that it has
     * @param horizon null unless the row was read back
     */
    record Write(
            long sequence,
            RowKey key,
            Move move,
            @Nullable Row row,
            @Nullable String horizon) implements Keyed {}

    record Truncate(long sequence, long table) implements Element {}

    record Begin(long sequence, Transaction transaction) implements Element {}

    record Commit(long sequence) implements Element {}

    /** The first element from the log after each start: the writer's epoch, where the log starts, and the copy's horizon. */
    record Resume(long sequence, long epoch, String position, String horizon) implements Element {}

    /**
     * Says to one of the keyed subtasks, or lanes, that nothing with a lower number will follow.
     *
     * @param raisedGenerations by table, for those truncated since the last marker
     */
    record Marker(long sequence, int lane, int lanes, Map<Long, Integer> raisedGenerations) implements Element {}
}
