package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import org.jspecify.annotations.Nullable;

/** An open log. It gives committed transactions only, one after another. */
public interface LogReader extends AutoCloseable {
    /** Passes on what has arrived. Returns false, within a few milliseconds, if nothing has. */
    boolean poll(Listener listener);

    /** Keeps the connection open while nobody polls. */
    void keepAlive();

    /** Lets the source discard its log up to the position. */
    void confirm(Position position);

    /** Returns a position that contains every transaction which any query has seen so far. */
    Position now();

    /** Refuses a position that is not in this server's history: at once, or before the log passes it. */
    void requireKnown(Position position);

    /**
     * Refuses a server that took over from another and may lack commits which queries saw there.
     *
     * @param horizon of those queries; null for a copy's, which ran at some time after the position that the log was opened at
     */
    default void requireReadsKept(@Nullable Position horizon) {}

    /**
     * Returns whether, for a log without DDL, the catalog has shown another structure since this was last asked. It is true before a
     * row is passed on that relies on the change.
     */
    default boolean hasSeenNewStructure() {
        return false;
    }

    /** Returns the notes as of the last commit passed on; see {@link LogStart}. */
    String notes();

    /** Every commit that has been passed on has been delivered, so the log is never opened before the last of them. */
    default void delivered() {}

    /** Ends this reader. One whose connection is costly to make again returns that, and any other closes. */
    default @Nullable Suspended suspend() {
        close();
        return null;
    }

    @Override
    void close();

    /** A connection to the log, between two readers. */
    interface Suspended extends AutoCloseable {
        /** Opens the log at the last delivery. The new reader then owns the connection, unless this throws. */
        LogReader resume(Scope scope, LogStart start);

        @Override
        void close();
    }

    interface Listener {
        /** Rows have all of the table's columns, absent where the log is silent. Before is null for an insert, after for a delete. */
        void change(TablePlan table, @Nullable Row before, @Nullable Row after);

        /** Acts like {@link #change}, but absent cells may have changed too, so that only reading the row back can tell. */
        void uncertainChange(TablePlan table, @Nullable Row before, Row after);

        /**
         * Returns whether a new row is known to be in no scope, by the cells that its filter reads. Then it needs no others but its
         * key, and its insert need not be passed on at all.
         */
        default boolean isOutside(TablePlan table, Row row) {
            return false;
        }

        void truncate(TablePlan table);

        /** The present transaction may have changed rows of the table by a foreign key, and the log lacks them. Returns false if only a new copy can make up for that. */
        default boolean cascade(TablePlan table, Cascaded cascade) {
            return false;
        }

        /** The table's rows follow this plan from the present transaction on. Inside one, columns may only come at the end. */
        default void reshape(TablePlan table) {}

        /**
         * From here on the table's rows follow the plan that the alteration makes of the one that they had. It throws that the table is outdated, where only a new copy can follow.
         * Columns that it renames or drops are not passed to {@link #rename}.
         */
        default void alter(TablePlan table, Alteration alteration) {
            throw SchemaChange.refusal(table.name(), alteration.describe());
        }

        /** The present transaction has renamed or dropped a table, or columns of it. The table need not be one that is followed. */
        default void rename(TableName table, Renaming renaming) {}

        /** The present transaction is DDL that may have changed the structure of a followed table, or something beside the tables. */
        default void restructure() {}

        /** The scope is not live until the log has reached this position. */
        default void raiseHorizon(Position horizon) {}

        void commit(Transaction transaction);
    }
}
