package io.penstock.sinks.sql.write;

import io.penstock.dialects.Session;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.SidePart;
import io.penstock.sinks.sql.table.Staging;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Sends each table's changes to the right one of its layers. At the bottom is its base: the table itself, or its copy table from the
 * start of a copy until that is merged. Its {@link Staging} lies over the base, and takes what the base cannot take yet: changes that
 * are not exact if the base is a constrained table, and all changes while the base is a copy table that is being merged.
 */
final class TableLayers {
    private static final String CONSTRAINT_VIOLATION = "23";
    private static final int MIN_SLICE_ROWS = 3000;

    private final Session session;
    private final InspectedTables tables;
    private final SideTables sides;
    private final CopyMerges copies;
    // These are the tables whose staging may hold changes, each with how many it has got since its last slice.
    private final Map<TableName, Long> staged = new LinkedHashMap<>();
    private boolean hasLeftovers = true;

    TableLayers(Session session, InspectedTables tables, SideTables sides, CopyMerges copies) {
        this.session = session;
        this.tables = tables;
        this.sides = sides;
        this.copies = copies;
    }

    /** Finds what an earlier writer has staged for tables that this one has not written yet. */
    void takeOver(List<TablePlan> plans) throws SQLException {
        for (TablePlan plan : plans) {
            InspectedTable table = tables.get(plan);
            staged.remove(plan.name());
            if (sides.hasStagedMoreThan(plan.name(), 0)) {
                staged.put(plan.name(), 0L);
            } else if (table.constrained()) {
                // The table may have been given a unique index since the last start.
                sides.createStaging(table);
            }
        }
    }

    /** Returns the keys of the patches that found no row. */
    List<RowKey> write(InspectedTable table, TableChanges changes, boolean exact) throws SQLException {
        TablePlan plan = table.plan();
        boolean hasStaging = sides.hasStaging(plan.name());
        boolean frozen = copies.isMerging(plan);
        boolean inCopy = copies.has(plan);
        Relation base = table.relation(baseOf(table), !inCopy && hasStaging);
        boolean baseTakesThem = inCopy ? !frozen : exact && (changes.patches().isEmpty() || base.patchesAtOnce());
        if (!hasStaging || (baseTakesThem && !staged.containsKey(plan.name()))) {
            return base.apply(changes);
        }
        Staging staging = sides.staging(table, baseOf(table));
        // The first slice need not make up for all that came during the merge.
        long added = frozen
                ? 0
                : Math.max(changes.removed().size(), changes.rows().size())
                        + changes.patches().size();
        staged.merge(plan.name(), added, Long::sum);
        if (changes.truncated()) {
            if (frozen) {
                staging.touchAll();
            } else {
                base.clear();
            }
            staging.rows().clear();
        }
        List<RowKey> patched =
                changes.patches().stream().map(plan::keyOfOutputRow).toList();
        staging.takeIn(patched);
        staging.touch(
                Stream.concat(changes.removed().stream(), patched.stream()).toList());
        return staging.rows().apply(new TableChanges(false, changes.removed(), changes.rows(), changes.patches()));
    }

    /** Returns the tables whose staged changes an exact commit merges. */
    List<TablePlan> mergeable(Scope scope) {
        return staged.keySet().stream()
                .filter(name ->
                        scope.has(name) && !scope.isCopying(scope.table(name).id()))
                .map(scope::table)
                .filter(plan -> !copies.isMerging(plan))
                .toList();
    }

    boolean isStaged(TablePlan table) {
        return staged.containsKey(table.name());
    }

    /** What has gathered during a long merge goes in a slice at a time, since the other tables wait for each commit. */
    void merge(InspectedTable table) throws SQLException {
        TableName name = table.plan().name();
        Staging staging = sides.staging(table, baseOf(table));
        boolean sliced = sides.has(name, SidePart.SLICE);
        // A slice takes out more than has come in since the last, so that the slices end.
        long limit = MIN_SLICE_ROWS + staged.getOrDefault(name, 0L);
        if (sliced
                && sides.hasStagedMoreThan(name, limit)
                && trySlice(staging, sides.nameOf(name, SidePart.SLICE), limit)) {
            staged.put(name, 0L);
            return;
        }
        staging.merge();
        staged.remove(name);
        hasLeftovers |= sliced;
    }

    /** Drops the side tables that are of no more use. It is called between transactions. It commits. */
    void tidy() throws SQLException {
        if (copies.tidy() || hasLeftovers) {
            sides.dropExcept(
                    SidePart.SLICE,
                    Stream.concat(staged.keySet().stream(), copies.tables().stream())
                            .toList());
            hasLeftovers = false;
        }
    }

    /** Returns false if the table refuses it, as when a row takes a unique value from one that a later slice would change. */
    private boolean trySlice(Staging staging, TableName slice, long limit) throws SQLException {
        Savepoint before = session.transaction().setSavepoint();
        try {
            staging.mergeSlice(slice, limit);
            return true;
        } catch (SQLException e) {
            if (!String.valueOf(e.getSQLState()).startsWith(CONSTRAINT_VIOLATION)) {
                throw e;
            }
            session.connection().rollback(before);
            return false;
        }
    }

    private TableName baseOf(InspectedTable table) {
        return copies.has(table.plan()) ? sides.nameOf(table.plan().name(), SidePart.COPY) : table.name();
    }
}
