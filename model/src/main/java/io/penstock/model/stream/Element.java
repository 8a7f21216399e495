package io.penstock.model.stream;

import io.penstock.model.Transaction;
import io.penstock.model.filter.Verdict;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record between two operators. Elements are never modified, and never stored: checkpoints are aligned. All but
 * copied rows are numbered in the log's order, from one at each start.
 */
public sealed interface Element {
    long sequence();

    /** Without its {@link InScope}. */
    default Element bare() {
        return this instanceof InScope wrapped ? wrapped.element() : this;
    }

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

    /** A key that changed in a stretch of log which the sinks have and the state has not. It ends at the scope function. */
    record Recalled(RowKey key, int generation, boolean held) implements Keyed {
        @Override
        public long sequence() {
            return 0;
        }

        @Override
        public @Nullable Row row() {
            return null;
        }
    }

    /**
     * A judged change, on its way to the scope function.
     *
     * @param row null unless it matches; it may be partial
     * @param newKey no row had this key before
     * @param before the verdict on the row that had this key until now
     */
    record Change(
            long sequence,
            RowKey key,
            Verdict verdict,
            @Nullable Row row,
            boolean newKey,
            Verdict before,
            Stamp stamp) implements Keyed {
        public Change(long sequence, RowKey key, Verdict verdict, @Nullable Row row, boolean newKey, Stamp stamp) {
            this(sequence, key, verdict, row, newKey, Verdict.UNKNOWN, stamp);
        }

        public boolean mayNeedReadBack() {
            return verdict == Verdict.UNKNOWN || (row != null && row.isPartial());
        }
    }

    /**
     * Where a change stands.
     *
     * @param generation its table's, which each TRUNCATE raises
     * @param replayed a sink already holds its transaction
     * @param backedUp a backup is such a sink
     * @param behindCopy the copy may have seen its transaction
     * @param transaction null unless the change may need a read-back
     * @param repaired a repair may have written or deleted its row on the target
     */
    record Stamp(
            int generation,
            boolean replayed,
            boolean backedUp,
            boolean behindCopy,
            @Nullable Transaction transaction,
            boolean repaired) {
        /** For a change whose transaction is still being read. */
        public static final Stamp PENDING = new Stamp(0, false, false, null);

        public Stamp(int generation, boolean replayed, boolean behindCopy, @Nullable Transaction transaction) {
            this(generation, replayed, replayed, behindCopy, transaction, false);
        }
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

    /**
     * Ends the transaction.
     *
     * @param notes the engine's, with which the log can be opened here or later; null if the last ones must do
     */
    record Commit(long sequence, @Nullable String notes) implements Element {}

    /** Comes between transactions, and gives the plans that rows follow from here on. */
    record Schema(long sequence, Scope scope) implements Element, Serializable {}

    /**
     * Begins to replace some tables' rows, between two transactions. Each table's {@link Truncate} and its rows follow, and
     * then the end. No checkpoint falls in between.
     *
     * @param scope as it is afterwards
     * @param blueprint for the tables that a target has to create
     */
    record Recopy(long sequence, Scope scope, List<Long> tables, Blueprint blueprint)
            implements Element, Serializable {}

    /** A row of a {@link Recopy}. Unlike those of the first copy, it has its place in the log's order. */
    record Recopied(long sequence, RowKey key, int generation, Row row) implements Keyed {}

    /**
     * Ends a {@link Recopy}.
     *
     * @param notes the engine's, with which the log can be opened here for those tables too
     */
    record RecopyEnd(long sequence, String horizon, String notes) implements Element, Serializable {}

    /** An element of one of several scopes, by its place among them. What has no such wrapper is for all. */
    record InScope(int scope, Element element) implements Element {
        @Override
        public long sequence() {
            return element.sequence();
        }
    }

    /** Says that a row is now outside whichever of several scopes held it, but for those that have a change of their own. */
    record Departure(long sequence, RowKey key, List<Integer> except, boolean replayed) implements Keyed {
        @Override
        public @Nullable Row row() {
            return null;
        }
    }

    /**
     * Raises the horizon without a row.
     *
     * @param lane the keyed subtask that it passes through, in whose order it has its place
     */
    record Horizon(long sequence, String position, int lane) implements Element {
        /** From the source, whose elements without a key take the first lane. */
        public Horizon(long sequence, String position) {
            this(sequence, position, 0);
        }
    }

    /** Text from one of a sink's operators to the next. */
    record Note(String text) implements Element {
        @Override
        public long sequence() {
            return 0;
        }
    }

    /**
     * The first element from the log after each start.
     *
     * @param epoch the writer's
     * @param position where the log starts
     * @param horizon the copy's
     * @param head past all that an earlier run can have read; null if the source cannot say
     * @param sinkPositions what the fence found, and so which transactions are stamped as replayed
     * @param afresh the sinks take this position whatever they had, since every table is awaited
     */
    record Resume(
            long sequence,
            long epoch,
            String position,
            String notes,
            String horizon,
            @Nullable String head,
            List<String> sinkPositions,
            Scope scope,
            String lineage,
            boolean afresh)
            implements Element, Serializable {}

    /**
     * Says to one of the keyed subtasks, or lanes, that nothing with a lower number will follow.
     *
     * @param raisedGenerations by table, for those truncated since the last marker
     * @param scopes by their places, those whose plans are others from here on
     */
    record Marker(long sequence, int lane, int lanes, Map<Long, Integer> raisedGenerations, Map<Integer, Scope> scopes)
            implements Element {}
}
