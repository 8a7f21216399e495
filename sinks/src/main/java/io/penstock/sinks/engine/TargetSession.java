package io.penstock.sinks.engine;

import io.penstock.model.position.Phase;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Move;
import io.penstock.model.structure.Blueprint;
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
     * Commits, and writes by these plans from now on. The tables are altered in place to their shapes, but never back to an earlier one. Once the scope is whole, those
     * that have left it are let go. A table that was being copied and is now current has had all its chunks. One that is now awaited,
     * or has left, has its unfinished copy thrown away. The log's first call on a session is this one, or {@link #beginCopies}.
     */
    void reshape(long epoch, Scope scope);

    /**
     * Does as {@link #reshape} does, for a scope in which these tables, which were awaited, are being copied. It creates, renames and refits them, refuses a
     * new one that holds rows, and sets their old rows aside. Called again after a failure, it starts them afresh.
     */
    void beginCopies(long epoch, Scope scope, List<TablePlan> tables, Blueprint blueprint);

    /**
     * Goes by this structure of the source's from now on. It is called between transactions, once the log has begun. It drops the constraints that the
     * source has lost, builds what its rows may rely on, and notes all other work for {@link #build}.
     */
    void restructure(long epoch, Blueprint blueprint);

    /** Has the pending work done beside the log. It is called between transactions, for rows that are live and past the last blueprint's position. */
    void build(long epoch);

    /**
     * Writes rows of a table that is being copied into the open transaction, in place of any with their keys. Readers see the table's
     * old rows until the copy has ended and is merged. If it had none, they may see the new ones as they come.
     */
    void addCopied(TablePlan table, List<Row> rows);

    /**
     * Commits the open transaction. If that is exact, it takes in what was set aside for the tables that are not being copied.
     *
     * @return the phase that it has stored: catching up in place of live while a copy is being merged, which further commits finish
     */
    Phase commit(long epoch, Advance advance);

    /** Returns whether rows that it has set aside only wait to be merged, which the target may refuse. No query is made. */
    boolean holdsUnmerged();

    /** Returns the number of the last release of linked tables that it has noted, or zero. */
    long lastRelease();

    /**
     * Notes in the open transaction which keys the linker's releases up to this one have moved, for {@code SinkProgress.readMoved}.
     *
     * @param copied how many of them count as copied
     */
    void noteRelease(long number, List<RowKey> moved, long copied);

    /** Forgets the notes of the releases up to this one, in the open transaction. */
    void forgetReleases(long upTo);

    /** Throws if someone else has emptied or replaced a table. It is called between transactions, in place of a commit. */
    void watchTables(long epoch);

    /** Returns how often a repair has marked rows, as it last saw, which is about once a second. Any thread may ask, and no query is made. */
    long repairsMarked();

    @Override
    void close();

    /**
     * What a commit stores in the progress row.
     *
     * @param exact whether every table that is not being copied equals the source's at this commit, as it does whenever that is live
     * @param moves since the last commit
     */
    record Advance(
            Phase phase,
            boolean exact,
            String position,
            String horizon,
            @Nullable Instant sourceTime,
            Map<Move, Long> moves) {}
}
