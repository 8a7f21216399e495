package io.penstock.sources.mysql.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.TableIdentity;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.structure.MysqlFeatures;
import io.penstock.dialects.mysql.structure.Sight;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.error.Findings;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.CopyForecast;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.ValueCatalog;
import io.penstock.sources.mysql.log.LoggingState;
import io.penstock.sources.mysql.log.ServerChecks;
import io.penstock.sources.mysql.shared.catalog.Replica;
import io.penstock.sources.mysql.shared.plan.MysqlLinks;
import io.penstock.sources.mysql.shared.plan.MysqlPlanner;
import io.penstock.sources.mysql.shared.plan.MysqlValues;
import io.penstock.sources.mysql.shared.plan.UserTables;
import io.penstock.sources.mysql.shared.position.BinlogRetention;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.position.XaTransactions;
import io.penstock.sources.mysql.shared.query.ShardSnapshots;
import io.penstock.sources.mysql.shared.query.TableLocks;
import io.penstock.sources.mysql.shared.query.TableQuery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Checks and reports on a MySQL source. The pipeline makes nothing there, so there is nothing to remove. */
public final class MysqlAdmin implements SourceAdmin {
    // Without PROCESS an account sees just its own connections, which is enough.
    private static final String IS_READING = """
            SELECT count(*) > 0 FROM information_schema.processlist
            WHERE command LIKE 'Binlog Dump%' AND db = database() AND user = substring_index(user(), '@', 1)
            """;

    private final Session session;

    public MysqlAdmin(Session session) {
        this.session = session;
    }

    @Override
    public List<TableName> tables() {
        return UserTables.of(session, true);
    }

    @Override
    public String sqlName(TableName table) {
        return MysqlSql.quote(table);
    }

    @Override
    public NameRules naming() {
        return UserTables.naming(session);
    }

    @Override
    public List<TablePlan> plan(List<TableRequest> requests, Findings findings) {
        Grants grants = session.call("read the account's grants", () -> Grants.of(session));
        MysqlPlanner planner = new MysqlPlanner(session, requests, table -> List.of());
        List<TablePlan> plans = new ArrayList<>();
        for (TableRequest request : requests) {
            findings.attempt(
                    () -> plans.add(session.call("inspect " + request.name(), () -> planner.plan(request))),
                    request::explain);
        }
        if (TableRequest.areOnce(requests)) {
            return plans;
        }
        List<TablePlan> followed =
                plans.stream().filter(plan -> !plan.copyOnly()).toList();
        // This finds the parents that the account may not read.
        findings.attempt(() -> links().unloggedCascades(followed));
        session.run("read the server's settings", () -> new ServerChecks(session, grants, findings).check(followed));
        return plans;
    }

    @Override
    public void checkFirstStart(Scope scope, boolean restart, Findings findings) {
        session.run("read the server's settings", () -> {
            boolean mariaDb = MysqlConnector.isMariaDb(session);
            boolean gtids = mariaDb || session.text("SELECT @@gtid_mode").equals("ON");
            findings.note("Source: read the binlog by "
                    + (gtids ? "GTID" : "file and offset, which cannot resume on another server"));
            Grants grants = Grants.of(session);
            if (!mariaDb && !grants.hasGlobal("XA_RECOVER_ADMIN")) {
                findings.note("Source: if the application uses XA, the account needs another privilege. Run: "
                        + grants.sqlFor("XA_RECOVER_ADMIN"));
            }
        });
        rehearse(scope.tables(), findings);
    }

    /** Only the checkpoint knows from where the log is needed. */
    @Override
    public void checkResume(Findings findings) {
        rehearse(List.of(), findings);
    }

    /** Sends what only a running job would, since a managed server can withhold any of it whatever the grants say. */
    private void rehearse(List<TablePlan> tables, Findings findings) {
        if (!findings.problems().isEmpty()) {
            return;
        }
        findings.attempt(() -> session.run("read the binlog", () -> {
            new BinlogRetention(session).warning().ifPresent(findings::note);
            new LogHead(session).rehearse();
            LoggingState.read(session);
            String database = MysqlCatalog.database(session);
            TableIdentity.read(
                    session,
                    tables.stream()
                            .map(table -> table.name().qualified(database))
                            .toList());
            ShardSnapshots.beginOn(session);
            session.execute("ROLLBACK");
        }));
    }

    @Override
    public String identity(TablePlan table) {
        return session.call("identify the server", () -> MysqlCatalog.identity(session, table.name()));
    }

    @Override
    public OptionalLong estimateRows(TablePlan table) {
        return OptionalLong.of(TableQuery.estimateRows(session, table));
    }

    @Override
    public Optional<String> logWarning(Duration unread) {
        return session.call("inspect the binlog", () -> new BinlogRetention(session).warningAt(unread));
    }

    @Override
    public Optional<CopyForecast> forecastCopy(List<TablePlan> tables) {
        return session.call("inspect the binlog", () -> new BinlogRetention(session).forecastCopy(tables));
    }

    @Override
    public Map<Long, List<Feature>> features(List<TablePlan> tables) {
        return session.call(
                "read the indexes and constraints", () -> MysqlFeatures.read(session, tables, Sight.of(session)));
    }

    @Override
    public LinkCatalog links() {
        return new MysqlLinks(session);
    }

    @Override
    public ValueCatalog values() {
        return new MysqlValues(session);
    }

    @Override
    public Position now() {
        return session.call("read the log's position", () -> new LogHead(session).now());
    }

    @Override
    public Status status() {
        return session.call("inspect the binlog", () -> {
            LogHead head = new LogHead(session);
            Optional<String> obstacle = Replica.of(session).obstacle();
            obstacle = obstacle.isPresent() ? obstacle : XaTransactions.obstacle(session);
            obstacle = obstacle.isPresent() ? obstacle : TableLocks.obstacle(session);
            return new Status(
                    MysqlCatalog.clock(session),
                    session.holds(IS_READING),
                    head.files().stream().mapToLong(LogHead.File::bytes).sum(),
                    null,
                    obstacle.orElse(null));
        });
    }

    @Override
    public LogRetention logRetention(@Nullable Position ours) {
        return session.call(
                "inspect the binlog",
                () -> new BinlogRetention(session)
                        .logRetention((MysqlPosition) ours, Replica.of(session).behind()));
    }

    @Override
    public boolean replicates(TablePlan table, String identity) {
        // The checks of a start report a missing grant, with its remedy.
        return new Findings()
                .find(() -> session.call("inspect the replication", () -> Replica.of(session)))
                .filter(replica -> replica.isOne() && replica.follows(identity(table), identity))
                .isPresent();
    }

    @Override
    public boolean mayHaveGiven(String position, @Nullable String notes) {
        return session.call("identify the server", () -> OriginCheck.mayHaveGiven(session, position, notes));
    }

    @Override
    public List<String> remove() {
        return List.of();
    }

    @Override
    public void close() {
        session.close();
    }
}
