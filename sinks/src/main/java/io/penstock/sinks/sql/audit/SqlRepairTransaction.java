package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.RowFitter;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Holds the progress row, which the job takes before it writes anything. So the two never overlap, and cannot deadlock. */
final class SqlRepairTransaction implements TargetAudit.RepairTransaction {
    private final TargetDatabase database;
    private final Session session;
    private final TablePlan table;
    private final RowFitter fitter;
    private final Relation relation;
    private final Progress progress;
    private final ChangeRecorder recorder;

    SqlRepairTransaction(TargetDatabase database, TablePlan table, String lineage) throws SQLException {
        this.database = database;
        this.session = database.session();
        this.table = table;
        InspectedTable inspected = database.inspect(table);
        this.fitter = inspected.fitter();
        this.relation = inspected.relation();
        session.connection().setAutoCommit(false);
        this.progress = Progress.require(database.progress().lock(), lineage);
        this.recorder = new ChangeRecorder(database);
        recorder.look();
    }

    @Override
    public Progress progress() {
        return progress;
    }

    @Override
    public void clear() {
        recorder.noteWhole(table);
        session.run("empty " + table.name(), relation::clear);
    }

    @Override
    public void delete(List<RowKey> keys) {
        try {
            recorder.note(table, fitter, new TableChanges(false, keys, List.of(), List.of()));
            relation.delete(keys);
        } catch (SQLException e) {
            throw relation.failure(e, List.of());
        }
    }

    @Override
    public void insert(List<Row> rows) {
        try {
            recorder.note(table, fitter, new TableChanges(false, List.of(), rows, List.of()));
            relation.insert(fitter.fit(rows));
        } catch (SQLException e) {
            throw relation.failure(e, rows);
        }
    }

    @Override
    public void setHorizon(String horizon) {
        session.run("note the position of a repair", () -> database.progress().setHorizon(horizon));
    }

    @Override
    public void commit() {
        session.run("commit a repair", () -> {
            recorder.flush();
            database.commit(Set.of(table));
        });
    }

    @Override
    public void close() {
        session.run("end a repair", () -> {
            session.connection().rollback();
            session.connection().setAutoCommit(true);
        });
    }
}
