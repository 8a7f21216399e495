package io.penstock.sinks.sql.write;

import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sends each table's changes to the right one of its layers. At the bottom is its base: the table itself, or its copy table from the
 * start of a copy until that is merged. Its {@link Staging} lies over the base, and takes what the base cannot take yet: changes that
 * are not exact if the base is a constrained table, and all changes while the base is a copy table that is being merged.
 */
final class TableLayers {
    private final InspectedTables tables;
    private final SideTables sides;
    private final CopyMerges copies;
    // The tables whose staging may hold changes.
    private final Set<TableName> staged = new LinkedHashSet<>();

    TableLayers(InspectedTables tables, SideTables sides, CopyMerges copies) {
        this.tables = tables;
        this.sides = sides;
        this.copies = copies;
    }

    /** For tables that the writer has not written yet: finds what an earlier one has staged. */
    void takeOver(List<TablePlan> plans) throws SQLException {
        for (TablePlan plan : plans) {
            InspectedTable table = tables.get(plan);
            staged.remove(plan.name());
            if (sides.hasStagedChanges(plan.name())) {
                staged.add(plan.name());
            } else if (table.constrained()) {
                // It may have been given a unique index since the last start.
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
        if (!hasStaging || (baseTakesThem && !staged.contains(plan.name()))) {
            return base.apply(changes);
        }
        Staging staging = sides.staging(table, baseOf(table));
        staged.add(plan.name());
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

    /** The tables whose staged changes an exact commit merges. */
    List<TablePlan> mergeable(Scope scope) {
        return staged.stream()
                .filter(name -> scope.has(name.id()) && !scope.isCopying(name.id()))
                .map(name -> scope.table(name.id()))
                .filter(plan -> !copies.isMerging(plan))
                .toList();
    }

    void merge(InspectedTable table) throws SQLException {
        sides.staging(table, baseOf(table)).merge();
        staged.remove(table.plan().name());
    }

    private TableName baseOf(InspectedTable table) {
        return copies.has(table.plan()) ? sides.nameOf(table.plan().name(), SidePart.COPY) : table.name();
    }
}
