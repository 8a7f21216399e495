package io.penstock.sinks.sql.write;

import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.SidePart;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows which tables have their rows in a copy table, and merges each once its copy has ended and a commit is exact. A small one is
 * merged in that commit, and a large one by a {@link BackgroundMerge}. Either way the table's stamp moves from the copy table to the
 * table in the merge's transaction, so the stamps say after any crash where the rows are.
 */
final class CopyMerges implements AutoCloseable {
    /** The most rows that a table, or its copy table, can have to be merged in the log's own transaction. */
    private static final int MAX_SMALL_ROWS = 5000;

    /** After this, the other small tables wait for the next commit. */
    private static final Duration TIME_PER_COMMIT = Duration.ofMillis(250);

    private final Supplier<TargetDatabase> databases;
    private final TargetDatabase database;
    private final InspectedTables tables;
    private final SideTables sides;
    private final TableStamps stamps;
    private final String lineage;
    private final Set<TableName> copied = new LinkedHashSet<>();
    private final Set<TableName> large = new HashSet<>();
    private @Nullable BackgroundMerge running;
    private boolean hasLeftovers;

    CopyMerges(
            Supplier<TargetDatabase> databases,
            TargetDatabase database,
            InspectedTables tables,
            SideTables sides,
            TableStamps stamps,
            String lineage) {
        this.databases = databases;
        this.database = database;
        this.tables = tables;
        this.sides = sides;
        this.stamps = stamps;
        this.lineage = lineage;
    }

    boolean has(TablePlan table) {
        return copied.contains(table.name());
    }

    /** Returns whether its copy table is being read, and so must not change. */
    boolean isMerging(TablePlan table) {
        return running != null && running.table().id() == table.id();
    }

    /** Gives up the merge under way, unless the scope has its table as it was. It is called between transactions. */
    void stopUnlessUnchanged(Scope scope) throws SQLException {
        TablePlan table = running == null ? null : running.table();
        if (table != null
                && !(scope.has(table.id())
                        && !scope.isCopying(table.id())
                        && InspectedTables.areAlike(table, scope.table(table.id())))) {
            close();
            database.endWriters(WriterNames.ofMerge(lineage));
        }
    }

    /** The caller must hold the progress row, and have stored the scope. Any other table's copy is thrown away by {@link #tidy}. */
    void follow(Scope scope) throws SQLException {
        copied.clear();
        large.clear();
        stamps.inCopyTables().stream().filter(scope::has).forEach(copied::add);
        if (running != null) {
            copied.add(running.table().name());
        }
        hasLeftovers = true;
    }

    /** Takes note of a background merge that has ended, and throws its failure. What is staged then lies over the table itself. */
    void poll() {
        if (running != null && running.isDone()) {
            copied.remove(running.table().name());
            running = null;
            hasLeftovers = true;
        }
    }

    /** Merges, in an exact commit, the small ended copies over which nothing is staged. Returns the tables that it has written. */
    List<TablePlan> mergeSmall(List<TablePlan> ready) throws SQLException {
        List<TablePlan> merged = new ArrayList<>();
        Deadline deadline = Deadline.after(TIME_PER_COMMIT);
        for (TablePlan plan : ready) {
            if (!merged.isEmpty() && deadline.hasPassed()) {
                break;
            }
            InspectedTable table = tables.get(plan);
            TableName copy = sides.nameOf(plan.name(), SidePart.COPY);
            if (large.contains(plan.name()) || isLarge(copy) || isLarge(table.name())) {
                large.add(plan.name());
                continue;
            }
            try {
                table.mergeCopy(copy);
            } catch (SQLException e) {
                throw table.relation().failure(e, List.of());
            }
            merged.add(plan);
            copied.remove(plan.name());
            hasLeftovers = true;
        }
        stamps.moveFromCopyTables(merged);
        return merged;
    }

    /** Begins to merge one of the copies that were too large, unless one is being merged, and commits. It is called right after an exact commit. */
    void mergeLarge(long epoch, List<TablePlan> ready) throws SQLException {
        TablePlan next = ready.stream()
                .filter(table -> large.contains(table.name()))
                .findFirst()
                .orElse(null);
        if (running == null && next != null) {
            if (!next.copyOnly()) {
                sides.createStaging(tables.get(next));
                sides.create(tables.get(next), SidePart.SLICE);
                database.commit(Set.of());
            }
            running = new BackgroundMerge(databases, next, lineage, epoch);
        }
    }

    /** Drops the copy tables that are of no more use, and commits. It is called between transactions. Returns whether there may have been any. */
    boolean tidy() throws SQLException {
        boolean due = hasLeftovers;
        if (due) {
            sides.dropExcept(SidePart.COPY, copied);
            hasLeftovers = false;
        }
        return due;
    }

    /** Returns the tables by their names at the source. */
    Set<TableName> tables() {
        return Collections.unmodifiableSet(copied);
    }

    /** Returns whether any copy has ended and is not merged yet. */
    boolean hasEnded(Scope scope) {
        return running != null || !ended(scope).isEmpty();
    }

    /** Returns the tables whose copies have ended, and whose merges have yet to begin. */
    List<TablePlan> ended(Scope scope) {
        return copied.stream()
                .map(scope::table)
                .filter(table -> !scope.isCopying(table.id()) && !isMerging(table))
                .toList();
    }

    @Override
    public void close() {
        if (running != null) {
            running.close();
            running = null;
        }
    }

    private boolean isLarge(TableName onTarget) throws SQLException {
        return HeldRows.count(database, onTarget, MAX_SMALL_ROWS + 1) > MAX_SMALL_ROWS;
    }
}
