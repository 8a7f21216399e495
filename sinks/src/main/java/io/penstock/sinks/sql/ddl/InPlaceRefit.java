package io.penstock.sinks.sql.ddl;

import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.structure.Clearance;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Takes a target's table, and its side tables, from one shape of its copy to a later one. No rows follow, so every value must be right afterwards. Each step goes by
 * the table as it is: its owner may have taken it already, and where DDL commits, so may a writer that crashed.
 */
final class InPlaceRefit {
    private final TargetDatabase database;
    private final SideTables sides;
    private final TablePlan plan;
    private final TableRecord before;
    // This is the earlier record, with the names that its columns have now.
    private final TableRecord renamed;
    private final Map<String, String> renames = new TreeMap<>();

    /** Says that only a new copy can make the table right. The message follows the word "because". */
    static final class NeedsCopy extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NeedsCopy(String reason) {
            super(reason);
        }
    }

    InPlaceRefit(TargetDatabase database, SideTables sides, TableRecord before, TablePlan plan) {
        this.database = database;
        this.sides = sides;
        this.plan = plan;
        this.before = before;
        for (String name : before.deliveredNames()) {
            String now = plan.history().nameNow(name);
            if (!now.equals(name) && !now.equals(Renaming.GONE)) {
                renames.put(name, now);
            }
        }
        this.renamed = before.withNames(plan.name(), renames);
    }

    boolean isDue() {
        return altersColumns() || !added().isEmpty() || new TableRefit(database, renamed, plan).hasLostNotNull();
    }

    /** Returns whether it does more than add columns and allow NULL. */
    boolean altersColumns() {
        return !renames.isEmpty()
                || !plan.output().columnNames().containsAll(renamed.deliveredNames())
                || plan.output().columns().stream()
                        .anyMatch(column -> renamed.field(column.name())
                                .filter(field -> !field.type().equals(column.typeDigest()))
                                .isPresent());
    }

    /** Changes nothing unless all of it has consent. */
    void run() throws SQLException {
        ColumnDrift drift = ColumnDrift.of(database, before, plan);
        if (drift.present().isEmpty()) {
            throw TargetRefusals.dropped(plan);
        }
        new TableRefit(database, before, plan).renameColumns(renamesDue(drift), drift.goneDespite(renames));
        TableRefit refit = new TableRefit(database, renamed, plan);
        List<Column> fresh = refit.addMissing(added());
        if (altersColumns() && !refit.alterKeepingValues()) {
            throw new NeedsCopy("the target's table could not be given its columns' new types");
        }
        refit.allowNulls();
        InspectedTable table = database.inspect(plan);
        Row older = olderRow(table);
        // A fresh column that is filled is made again, and so must those after it be, to keep their order.
        boolean remade = false;
        for (Column column : added()) {
            int place = plan.output().columns().indexOf(column);
            boolean isFresh = fresh.contains(column);
            remade |= isFresh && !older.isNull(place);
            if (!isFresh) {
                table.fill(table.name(), place, older.cell(place), false);
            } else if (remade) {
                new Clearance(database)
                        .withInterimDefault(
                                plan, column.name(), () -> table.fill(table.name(), place, older.cell(place), true));
            }
        }
        sides.refit(table, renames, added(), older);
    }

    private Map<String, String> renamesDue(ColumnDrift drift) {
        Map<String, String> due = new TreeMap<>();
        renames.forEach((recorded, to) -> {
            // A writer that crashed can have given the column a name in between.
            String from = Stream.concat(Stream.of(recorded), plan.history().formerNames(to).stream())
                    .filter(drift.present()::containsKey)
                    .findFirst()
                    .orElse(recorded);
            Column old = drift.present().get(from);
            Column now = drift.present().get(to);
            if (old == null ? now == null : now != null && !now.equals(old)) {
                throw new NeedsCopy("its column %s was renamed to %s, and the target's table has %s"
                        .formatted(from, to, old == null ? "neither" : "both"));
            } else if (old != null && !old.name().equals(to)) {
                due.put(from, to);
            }
        });
        return due;
    }

    private List<Column> added() {
        List<String> had = renamed.deliveredNames();
        return plan.output().columns().stream()
                .filter(column -> !had.contains(column.name()))
                .toList();
    }

    /** Returns the new columns' cells in a row that is older than they are, after the remedies for what the target cannot hold. */
    private Row olderRow(InspectedTable table) {
        byte[][] cells = new byte[plan.output().columns().size()][];
        Arrays.fill(cells, Row.ABSENT);
        added().forEach(column ->
                cells[plan.output().columns().indexOf(column)] = plan.history().fillOf(column.name()));
        try {
            return table.fitter().fit(List.of(new Row(cells))).get(0);
        } catch (PenstockException unfit) {
            // The copy names a row that has the value, if any still has.
            throw new NeedsCopy("a column was added with a default that the target cannot hold");
        }
    }
}
