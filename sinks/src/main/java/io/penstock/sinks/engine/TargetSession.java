package io.penstock.sinks.engine;

import io.penstock.model.Phase;
import io.penstock.model.stream.Move;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A writer's connection. Every commit also updates the progress row, and is refused if a newer writer has taken over. */
public interface TargetSession extends AutoCloseable {
    Optional<Progress> progress();

    /**
     * Commits copied rows, in place of any with their keys.
     *
     * @return how many rows the progress row now counts as copied
     */
    long load(Map<TablePlan, List<Row>> rows);

    /**
     * Commits the rows in place of all that these tables hold, in one transaction.
     *
     * @param batches ends with an empty one
     * @return how many rows the progress row now counts as copied
     */
    long replace(Set<TablePlan> tables, Supplier<Map<TablePlan, List<Row>>> batches);

    /**
     * Writes changes into the open transaction.
     *
     * @param exact whether the table then equals the source's at some commit, and so cannot break a constraint
     * @return the keys of the patches that found no row
     */
    List<RowKey> apply(TablePlan table, TableChanges changes, boolean exact);

    /**
     * Commits, and writes by these plans from now on. The tables get the columns that they lack. Once the scope is whole, those
     * that have left it are let go.
     */
    void reshape(long epoch, Scope scope);

    /**
     * Between transactions: renames or creates the awaited tables that are missing, and refuses a new one that holds rows.
     *
     * @param planned has their plans with all their origins, which the log had yet to give when they were first awaited
     */
    void createAwaited(long epoch, Scope planned, Blueprint blueprint);

    /** Commits, gives an awaited table the plan's columns, and sets its rows aside in favour of those that follow. */
    void beginRecopy(long epoch, TablePlan table);

    /** Writes rows of the table that was last begun. Readers see their difference at the next live commit, or sooner if it was empty. */
    void addRecopied(TablePlan table, List<Row> rows);

    /** Commits the open transaction. If the scope is live, that takes in whatever was set aside as not exact. */
    void commit(long epoch, Advance advance);

    /** Between transactions, in place of a commit: throws if someone else has emptied or replaced a table. */
    void watchTables(long epoch);

    @Override
    void close();

    /**
     * What a commit stores in the progress row.
     *
     * @param moves since the last commit
     */
    record Advance(
            Phase phase,
            String position,
            String horizon,
            @Nullable Instant sourceTime,
            Map<Move, Long> moves) {}
}
