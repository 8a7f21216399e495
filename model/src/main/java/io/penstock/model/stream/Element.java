package io.penstock.model.stream;

import io.penstock.model.filter.Verdict;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Facts;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record between two operators. Elements are never modified. Those from the log are numbered in its order, from one at each start.
 *
 * <p>Code that takes elements switches on their {@link Kind} without a default, so that a new kind breaks the build until it is handled.
 */
public sealed interface Element {
    /** The number of an element that has no place in the log's order. */
    long UNORDERED = 0;

    int ALL_SCOPES = -1;

    /** There is one kind for each of the records here, and they are grouped by how far they travel. */
    enum Kind {
        // These go from the source to the scope function.
        CHANGE,
        DEPARTURE,
        ARCHIVED_KEY,
        // These go from the source to the sinks.
        COPIED,
        BEGIN,
        COMMIT,
        TRUNCATE,
        HORIZON,
        SCHEMA,
        COPY_START,
        CHUNK_END,
        RESUME,
        MARKER,
        // These arise on the way, and end at the sinks.
        WRITE,
        ADVANCE,
        NOTE,
        // This goes from the source to the linker.
        LINKED_CHANGE,
        // This goes from the linker to the sinks.
        LINKING,
        // This goes from the source to the operator that writes the log.
        STRUCTURE
    }

    Kind kind();

    long sequence();

    /** Returns the index of the scope that it is for, or {@link #ALL_SCOPES}. */
    int scope();

    /** Returns the failure of an operator that is given a kind which cannot reach it. */
    default IllegalStateException misplaced() {
        return new IllegalStateException("An element of the kind " + kind() + " has no place here");
    }

    /** An element about one row, which goes to the subtask that owns the row's key. */
    sealed interface Keyed extends Element {
        RowKey key();

        @Nullable
        Row row();

        /** Returns roughly what the key and the row take on the heap. */
        default long heapBytes() {
            Row row = row();
            return key().sizeBytes() + (row == null ? 0 : row.heapBytes());
        }
    }

    /**
     * A judged change.
     *
     * @param row null unless it matches; it may be partial
     * @param newKey no row had this key before
     * @param before the verdict on the row that had this key until now
     */
    record Change(
            long sequence,
            int scope,
            RowKey key,
            Verdict verdict,
            @Nullable Row row,
            boolean newKey,
            Verdict before,
            Stamp stamp)
            implements Keyed {
        public boolean mayNeedReadBack() {
            return verdict == Verdict.UNKNOWN || (row != null && row.isPartial());
        }

        @Override
        public Kind kind() {
            return Kind.CHANGE;
        }
    }

    /**
     * Says that a row is now outside whichever scopes held it. Only the state can tell which those are.
     *
     * @param except the scopes that have a change of their own
     * @param unsure the scopes whose targets may hold the row without the state's knowing
     * @param replayed some sink already holds its transaction
     */
    record Departure(long sequence, RowKey key, List<Integer> except, List<Integer> unsure, boolean replayed)
            implements Keyed {
        @Override
        public int scope() {
            return ALL_SCOPES;
        }

        @Override
        public @Nullable Row row() {
            return null;
        }

        @Override
        public Kind kind() {
            return Kind.DEPARTURE;
        }
    }

    /**
     * A change to a row of a linked table. Only the linker can tell whether the row is in the scope.
     *
     * @param row null for a delete; it may be partial
     * @param facts as {@link Facts} lays them out; for a delete, those that the log gives of the old row
     */
    record LinkedChange(
            long sequence,
            int scope,
            RowKey key,
            Effect effect,
            @Nullable Row row,
            Row facts) implements Keyed {
        /** What has become of the row. A change of key is a delete and an insert. */
        public enum Effect {
            INSERT,

            /** What is absent is as it was. */
            UPDATE,
            /** What is absent may have changed too. */
            UNCERTAIN,
            DELETE,
            /** A cascade that the log lacks has changed or deleted the rows with the value that the facts give. The key is empty. */
            CASCADE_FROM,
            /** Such a cascade may have given rows that value. */
            CASCADE_TO
        }

        @Override
        public Kind kind() {
            return Kind.LINKED_CHANGE;
        }
    }

    /**
     * Tells a scope's sinks where its linked tables stand. Their writes come in <i>releases</i>, which are numbered: within a transaction if the linker could follow
     * that at once, and otherwise later, between two.
     */
    record Linking(int scope, Step step, long number) implements Element {
        /** What a linking element says. */
        public enum Step {
            /** The linked tables lack changes from here on, so the scope is not live. */
            HOLD,
            /** The release with this number begins. One within a transaction ends with that. */
            RELEASE,
            /** A release that is part of a family's copy begins. */
            RELEASE_COPY,
            /** The release ends, and the tables still lack changes. */
            PAUSE,
            /** The release ends, and the tables lack no change. */
            SETTLE,
            /** A completed checkpoint knows of every release up to this number. */
            COVERED,
            /** This one goes from the source to the linker: a repair has more keys for it to read again. */
            REPAIRED
        }

        @Override
        public long sequence() {
            return UNORDERED;
        }

        @Override
        public Kind kind() {
            return Kind.LINKING;
        }
    }

    /** A key that changed in a stretch of log which the sinks have and the state has not. */
    record ArchivedKey(int scope, RowKey key, int generation, boolean held) implements Keyed {
        @Override
        public long sequence() {
            return UNORDERED;
        }

        @Override
        public @Nullable Row row() {
            return null;
        }

        @Override
        public Kind kind() {
            return Kind.ARCHIVED_KEY;
        }
    }

    /**
     * A matching row of a chunk. Those of the first copy are {@link #UNORDERED}; any others come between two transactions, up to a {@link ChunkEnd}.
     *
     * @param seeded whether it was read from the scope's backup, and not from the source
     * @param alone whether no other scope can hold its key, which spares a read of the state
     */
    record Copied(long sequence, int scope, RowKey key, int generation, Row row, boolean seeded, boolean alone)
            implements Keyed {
        /** A row of the first scope's first copy. */
        public Copied(RowKey key, int generation, Row row) {
            this(UNORDERED, 0, key, generation, row, false, false);
        }

        @Override
        public Kind kind() {
            return Kind.COPIED;
        }
    }

    /** Begins a transaction. */
    record Begin(long sequence, Transaction transaction) implements Element {
        @Override
        public int scope() {
            return ALL_SCOPES;
        }

        @Override
        public Kind kind() {
            return Kind.BEGIN;
        }
    }

    /**
     * Ends the transaction.
     *
     * @param notes the engine's, with which the log can be opened here or later; null if the last ones must do
     */
    record Commit(long sequence, @Nullable String notes) implements Element {
        @Override
        public int scope() {
            return ALL_SCOPES;
        }

        @Override
        public Kind kind() {
            return Kind.COMMIT;
        }
    }

    /** Empties a table, within a transaction. */
    record Truncate(long sequence, int scope, long table) implements Element {

        @Override
        public Kind kind() {
            return Kind.TRUNCATE;
        }
    }

    /**
     * Raises the horizon without a row.
     *
     * @param lane the keyed subtask that it passes through, in whose order it has its place; the first, if it comes from the source
     */
    record Horizon(long sequence, int scope, String position, int lane) implements Element {

        @Override
        public Kind kind() {
            return Kind.HORIZON;
        }
    }

    /** Comes between transactions, and gives the plans that rows follow from here on, and the states of their tables. */
    record Schema(long sequence, int scope, Scope plans) implements Element, Serializable {

        @Override
        public Kind kind() {
            return Kind.SCHEMA;
        }
    }

    /**
     * Begins the copies of a scope's awaited tables, between two transactions. Their old rows count no more, and their changes follow from here on.
     *
     * @param plans as they are afterwards
     * @param blueprint for the tables that a target has to create
     * @param notes the engine's, with which the log can be opened here for those tables too
     */
    record CopyStart(
            long sequence,
            int scope,
            Scope plans,
            List<TablePlan> tables,
            Blueprint blueprint,
            String position,
            String notes)
            implements Element, Serializable {

        @Override
        public Kind kind() {
            return Kind.COPY_START;
        }
    }

    /**
     * Gives the source's structure as it is now, ahead of the rows that rely on it. It belongs to no scope's backlog: only the newest
     * counts, and a sink may hear of it early.
     */
    record Structure(long sequence, Blueprint blueprint) implements Element, Serializable {
        @Override
        public int scope() {
            return ALL_SCOPES;
        }

        @Override
        public Kind kind() {
            return Kind.STRUCTURE;
        }
    }

    /**
     * Follows copied rows that have a place in the log.
     *
     * @param number counts these in the scope, across restarts
     * @param horizon contains every transaction that the rows' query saw
     */
    record ChunkEnd(long sequence, int scope, long number, String horizon) implements Element {

        @Override
        public Kind kind() {
            return Kind.CHUNK_END;
        }
    }

    /** The first element from the log for a scope: after each start of the job, and when the scope starts afresh within one. */
    record Resume(long sequence, int scope, ScopeStart start) implements Element, Serializable {

        @Override
        public Kind kind() {
            return Kind.RESUME;
        }
    }

    /**
     * Says to one of the keyed subtasks, or lanes, that nothing with a lower number will follow.
     *
     * @param raisedGenerations by {@link ScopeId#tableKey}, those that have been raised since the last marker
     * @param plans by their indexes, the scopes whose plans are others from here on
     */
    record Marker(long sequence, int lane, int lanes, Map<Long, Integer> raisedGenerations, Map<Integer, Scope> plans)
            implements Element {
        @Override
        public int scope() {
            return ALL_SCOPES;
        }

        @Override
        public Kind kind() {
            return Kind.MARKER;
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
            int scope,
            RowKey key,
            Move move,
            @Nullable Row row,
            @Nullable String horizon) implements Keyed {
        /** A write in the first scope. */
        public Write(long sequence, RowKey key, Move move, @Nullable Row row, @Nullable String horizon) {
            this(sequence, 0, key, move, row, horizon);
        }

        @Override
        public Kind kind() {
            return Kind.WRITE;
        }
    }

    /** Stands for a run of transactions that had nothing for the scope which is given it. */
    record Advance(String position, long currentAsOfMillis) implements Element {
        @Override
        public long sequence() {
            return UNORDERED;
        }

        @Override
        public int scope() {
            return ALL_SCOPES;
        }

        @Override
        public Kind kind() {
            return Kind.ADVANCE;
        }
    }

    /**
     * Goes from an operator before the sequencer to the one that writes the log.
     *
     * @param destination the kind of the scope's destination that it is about
     */
    record Note(int scope, String destination, Subject subject, byte[] content) implements Element {
        /** What the content is. */
        public enum Subject {
            /** Whatever the destination's copy sink wants its log sink to know. */
            COPY_PROGRESS,
            /** The sentence of the failure that has ended the scope's part in the first copy. */
            COPY_FAILURE,
            /** The first copy's state, from a checkpoint of an earlier release. */
            UPGRADED_COPY_STATE,
            /** The destination's state, from such a checkpoint. */
            UPGRADED_LOG_STATE,
            /** The linker cannot tell what the scope's sinks hold of its tables. There is no content. */
            NEEDS_COPY
        }

        @Override
        public long sequence() {
            return UNORDERED;
        }

        @Override
        public Kind kind() {
            return Kind.NOTE;
        }
    }
}
