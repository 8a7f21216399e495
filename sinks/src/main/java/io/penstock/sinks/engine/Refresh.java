package io.penstock.sinks.engine;

import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.time.Instant;
import java.util.List;

/** Gives a target or a backup all of a scope's rows anew, for a one-off copy. Closed before {@link #publish}, it leaves the earlier rows as they were. */
public interface Refresh extends AutoCloseable {
    /** Takes the rows that one thread reads. */
    interface Loader extends AutoCloseable {
        void load(TablePlan table, List<Row> rows);

        /** Returns once all that it was given is stored. */
        default void finish() {}

        @Override
        void close();
    }

    /** Any thread may call this. */
    Loader openLoader();

    /**
     * Puts the new rows in the place of the earlier ones, in one step.
     *
     * @param position says where they come from
     * @param time of their snapshot
     */
    void publish(String position, Instant time, long rows);

    /** Builds what has waited for the rows, on so many connections, after {@link #publish}. */
    default BuildStatus build(int connections) {
        return BuildStatus.NOTHING;
    }

    @Override
    void close();
}
