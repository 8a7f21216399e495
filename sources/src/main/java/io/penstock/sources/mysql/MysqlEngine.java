package io.penstock.sources.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.PlainMysql;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlUrl;
import io.penstock.model.access.Endpoint;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.position.Capabilities;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.EngineDescriptor;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.engine.OneSnapshot;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.common.SnapshotLookup;
import io.penstock.sources.engine.common.SnapshotSource;
import io.penstock.sources.mysql.admin.MysqlAdmin;
import io.penstock.sources.mysql.copy.MysqlAdmission;
import io.penstock.sources.mysql.copy.MysqlSnapshots;
import io.penstock.sources.mysql.copy.MysqlTrailingReader;
import io.penstock.sources.mysql.log.Baseline;
import io.penstock.sources.mysql.log.LogNotes;
import io.penstock.sources.mysql.log.LoggingState;
import io.penstock.sources.mysql.log.MysqlLogReader;
import io.penstock.sources.mysql.log.RenamesAhead;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.plan.MysqlFilterEvaluator;
import io.penstock.sources.mysql.shared.position.BinlogCursor;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.position.XaTransactions;
import io.penstock.sources.mysql.shared.query.MysqlChunkReader;
import io.penstock.sources.mysql.shared.query.MysqlOneSnapshot;
import io.penstock.sources.mysql.shared.query.Shards;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A MySQL or MariaDB source. It is only read: no lock is taken and nothing is created. */
public final class MysqlEngine implements SourceEngine {
    // The server itself says whether it is MySQL or MariaDB.
    public static final EngineDescriptor DESCRIPTOR = new EngineDescriptor(
            "MySQL",
            Map.of("mysql", "mysql", "mysql2", "mysql", "mariadb", "mariadb"),
            MysqlUrl.RULES,
            new Capabilities(false),
            true,
            endpoint -> Optional.empty(),
            MysqlConnector::readOnly,
            (endpoint, name) -> new MysqlEngine(endpoint),
            endpoint -> new PlainMysql(MysqlConnector.readOnly(endpoint)));

    private static final long serialVersionUID = 1L;

    private final Endpoint endpoint;

    public MysqlEngine(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public Capabilities capabilities() {
        return DESCRIPTOR.capabilities();
    }

    @Override
    public Position.Format positions() {
        return MysqlPosition::parse;
    }

    @Override
    public LogStart begin(Scope scope, boolean restart) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            return session.call("note the binlog's position", () -> {
                LogHead head = new LogHead(session);
                BinlogCursor start = head.start();
                // DDL from here on is in the log that we read; none must have come between the plan and here.
                SourceTable.requireAsPlanned(session, scope.tables());
                List<Cascade> cascades = CascadeFinder.find(session, scope.tables());
                XaTransactions.await(session);
                LoggingState state = LoggingState.read(session);
                Baseline baseline = new Baseline(
                        head.server(),
                        state.flushes() ? 0 : Baseline.STILL,
                        state.silent() ? Baseline.STILL : 0,
                        Baseline.beforeCopy(session, head, scope.tables()));
                LogNotes notes = new LogNotes(
                        MysqlCatalog.database(session), start, head.visible(), List.of(), cascades, baseline);
                return new LogStart(start.position().text(), notes.text());
            });
        }
    }

    @Override
    public Admission admit(Scope scope, Path spillDirectory) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            return session.call("note the binlog's position", () -> MysqlAdmission.begin(session, scope));
        }
    }

    @Override
    public TrailingChunkReader openTrailingReader(Position reached, List<TablePlan> tables, Path spillDirectory) {
        Session session = MysqlConnector.readOnly(endpoint);
        return session.handTo("prepare to copy", () -> new MysqlTrailingReader(session));
    }

    @Override
    public NewNames newNames(Map<TableName, TableRecord> tables, LogStart start) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            return session.call("look for renamed tables", () -> RenamesAhead.find(session, tables, start));
        }
    }

    @Override
    public ChunkReader openChunkReader() {
        return new MysqlChunkReader(Shards.only(MysqlConnector.readOnly(endpoint)));
    }

    @Override
    public LogReader openLog(Scope scope, LogStart start, Path spillDirectory) {
        Session session = MysqlConnector.readOnly(endpoint);
        return session.handTo("open the binlog", () -> new MysqlLogReader(session, scope, start, spillDirectory));
    }

    @Override
    public FilterEvaluator openEvaluator() {
        return new MysqlFilterEvaluator(MysqlConnector.readOnly(endpoint));
    }

    @Override
    public RowLookup openLookup() {
        return new SnapshotLookup(openSearch());
    }

    @Override
    public SnapshotSource openSearch() {
        Session session = MysqlConnector.readOnly(endpoint);
        return session.handTo("prepare to read rows", () -> new MysqlSnapshots(session));
    }

    @Override
    public OneSnapshot openSnapshot(List<TablePlan> tables, int readers) {
        return MysqlOneSnapshot.open(Shards.only(MysqlConnector.readOnly(endpoint)), tables);
    }

    @Override
    public SourceAdmin openAdmin() {
        return new MysqlAdmin(MysqlConnector.readOnly(endpoint));
    }
}
