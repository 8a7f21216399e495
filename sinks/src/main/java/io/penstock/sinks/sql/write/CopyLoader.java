package io.penstock.sinks.sql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.SidePart;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Commits the rows of the first copy, on a writer's connection. Several of these work side by side. */
final class CopyLoader {
    private static final String NO_PARTITION = "23514";

    private final TargetDatabase database;
    private final Session session;
    private final TableStamps stamps;
    private final String lineage;
    private final InspectedTables inspected;
    private final SideTables sides;
    // These are the tables for whose rows at hand the source has gained a partition. Those wait in staging until the
    // log's writer has made it.
    private final Set<TableName> misfits = new HashSet<>();

    CopyLoader(
            TargetDatabase database, TableStamps stamps, InspectedTables inspected, SideTables sides, String lineage) {
        this.inspected = inspected;
        this.sides = sides;
        this.database = database;
        this.session = database.session();
        this.stamps = stamps;
        this.lineage = lineage;
    }

    /** Implements {@link TargetSession#load}. */
    long load(Map<TablePlan, List<Row>> rows) throws SQLException {
        // Only a chunk that is read again after a crash meets its own rows, so the first try deletes nothing.
        for (boolean replace = false; !tryLoad(rows, replace); replace = true) {
            session.connection().rollback();
            stamps.afterRollback();
        }
        misfits.clear();
        long copied = database.progress()
                .countCopied(
                        lineage, rows.values().stream().mapToLong(List::size).sum());
        commit(rows.keySet());
        return copied;
    }

    /** Implements {@link TargetSession#replace}. */
    long replace(Set<TablePlan> tables, Supplier<Map<TablePlan, List<Row>>> batches) throws SQLException {
        for (TablePlan table : tables) {
            Relation relation = inspected.get(table).relation();
            stamps.beforeWriting(table);
            relation.clear();
        }
        long loaded = 0;
        for (Map<TablePlan, List<Row>> batch = batches.get(); !batch.isEmpty(); batch = batches.get()) {
            for (Map.Entry<TablePlan, List<Row>> rows : batch.entrySet()) {
                insert(rows.getKey(), rows.getValue());
                loaded += rows.getValue().size();
            }
        }
        long copied = database.progress().countCopied(lineage, loaded);
        // Now that we hold the progress row, no other writer can commit before us.
        requireHolding(tables, loaded);
        commit(tables);
        return copied;
    }

    private boolean tryLoad(Map<TablePlan, List<Row>> rowsByTable, boolean replace) throws SQLException {
        for (Map.Entry<TablePlan, List<Row>> entry : rowsByTable.entrySet()) {
            TablePlan table = entry.getKey();
            List<Row> rows = inspected.get(table).fitter().fit(entry.getValue());
            boolean hasStaging = sides.hasStaging(table.name());
            boolean staged = hasStaging && (inspected.get(table).constrained() || misfits.contains(table.name()));
            Relation relation = staged
                    ? inspected.get(table).relation(sides.nameOf(table.name(), SidePart.ROWS), false)
                    : inspected.get(table).relation();
            // The copy goes on after a loss, which the log's start then finds.
            stamps.beforeWriting(table);
            try {
                relation.delete(
                        replace ? rows.stream().map(table::keyOfOutputRow).toList() : List.of());
                relation.insert(rows);
            } catch (SQLException e) {
                if ((!replace && database.isDuplicateKey(e))
                        || (hasStaging
                                && !staged
                                && NO_PARTITION.equals(e.getSQLState())
                                && misfits.add(table.name()))) {
                    return false;
                }
                throw relation.failure(e, rows);
            }
        }
        return true;
    }

    private void insert(TablePlan table, List<Row> unfitted) throws SQLException {
        Relation relation = inspected.get(table).relation();
        List<Row> rows = inspected.get(table).fitter().fit(unfitted);
        try {
            relation.insert(rows);
        } catch (SQLException e) {
            throw relation.failure(e, rows);
        }
    }

    /** A writer from before a crash can have committed the same rows since they were cleared, and no key says so. */
    private void requireHolding(Set<TablePlan> tables, long rows) throws SQLException {
        long held = 0;
        for (TablePlan table : tables) {
            held += session.queryAsIs("SELECT count(*) FROM " + database.sqlName(table), row -> row.getLong(1))
                    .get(0);
        }
        if (held != rows) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot copy %s: another session has written to the target's table meanwhile. Stop it, and run again."
                            .formatted(tables.stream()
                                    .map(table -> table.name().toString())
                                    .collect(joining(", "))));
        }
    }

    private void commit(Set<TablePlan> written) throws SQLException {
        stamps.beforeCommit();
        database.commit(written);
    }
}
