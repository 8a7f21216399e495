package io.penstock.sources.postgres.admin;

import io.grpc.Status;
import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.dialects.postgres.structure.PostgresStructure;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.ValueCatalog;
import io.penstock.sources.postgres.catalog.Publication;
import io.penstock.sources.postgres.filter.FilterText;
import io.penstock.sources.postgres.log.Failover;
import io.penstock.sources.postgres.log.Slot;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import io.penstock.sources.postgres.table.FullIdentity;
import io.penstock.sources.postgres.table.TableSql;
import io.penstock.sources.postgres.table.UserTables;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks, reports on and cleans up a Postgres source. */
public final class PostgresAdmin implements SourceAdmin {
    // Without statistics the planner assumes a size. Autovacuum analyses the partitions of a table, and never their
    // parent.
    private static final String HAS_STATISTICS = """
            SELECT EXISTS (
                SELECT FROM (SELECT ?::regclass AS oid) AS t, pg_class c
                WHERE c.oid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(t.oid)) || t.oid::oid)
                  AND EXISTS (SELECT FROM pg_stats s
                              WHERE s.tablename = c.relname AND s.schemaname = (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace)))
            """;
    private static final Pattern ESTIMATED_ROWS = Pattern.compile(" rows=(\\d{1,18})");
    private static final Pattern STANDBY_NAME = Pattern.compile("(?i)\\*|\\b" + PostgresUrl.sessionSuffix("") + "\\b");

    private static final String MAY_REPLICATE = """
            SELECT rolsuper OR rolreplication
                OR EXISTS (SELECT FROM pg_roles m WHERE m.rolname = 'rds_replication' AND pg_has_role(m.oid, 'MEMBER'))
            FROM pg_roles WHERE rolname = current_user
            """;

    private final Session session;
    private final String name;
    private final Slot slot;

    public PostgresAdmin(Session session, String name) {
        this.session = session;
        this.name = name;
        this.slot = new Slot(session, name);
    }

    @Override
    public List<TableName> tables() {
        return UserTables.of(session);
    }

    @Override
    public String sqlName(TableName table) {
        return PostgresSql.quote(table);
    }

    @Override
    public NameRules naming() {
        return UserTables.naming(session);
    }

    @Override
    public List<TablePlan> plan(List<TableRequest> requests, Findings findings) {
        TablePlanner planner = new TablePlanner(session);
        List<TablePlan> plans = new ArrayList<>();
        for (TableRequest request : requests) {
            findings.attempt(
                    () -> plans.add(session.call("inspect " + request.name(), () -> planner.plan(request))),
                    request::explain);
        }
        if (TableRequest.areOnce(requests)) {
            return plans;
        }
        session.run("read the server's settings", () -> checkServer(findings));
        session.run(
                "inspect the tables",
                () -> FullIdentity.warn(
                        session,
                        plans.stream()
                                .filter(table -> !table.copyOnly())
                                .map(TablePlan::name)
                                .toList(),
                        findings));
        return plans;
    }

    private void checkServer(Findings findings) throws SQLException {
        Endpoint endpoint = session.endpoint();
        if (Standby.is(session)) {
            Standby.check(session, findings);
        }
        findings.attempt(() -> session.run("inspect the standbys", () -> new Failover(session).check(findings)));
        String walLevel = session.text("SHOW wal_level");
        if (!walLevel.equals("logical")) {
            findings.fixable(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the log of %s: wal_level is %s, not logical. Change it, and restart the server."
                            .formatted(endpoint, walLevel),
                    "ALTER SYSTEM SET wal_level = logical;");
        }
        // We confirm only at checkpoints, so the application's commits would wait for those, and a read-back on itself.
        String standbys = session.text("SHOW synchronous_standby_names");
        if (STANDBY_NAME.matcher(standbys).find()) {
            findings.problem(
                    ErrorCode.SERVER_SETTING,
                    ("Cannot read the log of %s: synchronous_standby_names is '%s', which would make Penstock a synchronous standby."
                                    + " Name the real standbys there.")
                            .formatted(endpoint, standbys));
        }
        if (!session.holds(MAY_REPLICATE)) {
            findings.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot read the log of %s: the role %s lacks REPLICATION.".formatted(endpoint, endpoint.user()),
                    "ALTER ROLE %s REPLICATION;".formatted(PostgresSql.quote(endpoint.user())));
        }
    }

    @Override
    public void checkFirstStart(Scope scope, boolean restart, Findings findings) {
        findings.attempt(() -> session.run("inspect the slot " + name, () -> {
            slot.requireFreeToCreate(restart);
            requireSpare("max_wal_senders", "pg_stat_replication");
            if (slot.state().isEmpty()) {
                requireSpare("max_replication_slots", "pg_replication_slots");
            }
            findings.note("Source: create the slot " + name
                    + (new Failover(session).isWanted() ? ", as a failover slot" : ""));
            new SlotRisks(session).ofSettings().forEach(findings::note);
            new Rehearsal(session, findings).ofLog(mayStream());
        }));
        findings.attempt(() -> session.run("inspect the publication", () -> {
            Publication publication = new Publication(session, name);
            findings.note("Source: %s the publication %s"
                    .formatted(publication.check(scope.wanted()) ? "create" : "use", publication.name()));
            new Rehearsal(session, findings).ofTables(scope, publication.name());
        }));
    }

    /** If the role may not stream, {@link #checkServer} has said why. */
    private boolean mayStream() throws SQLException {
        return session.holds(MAY_REPLICATE) && session.text("SHOW wal_level").equals("logical");
    }

    private void requireSpare(String setting, String view) throws SQLException {
        int limit = Integer.parseInt(session.text("SELECT current_setting(?)", setting));
        if (Integer.parseInt(session.text("SELECT count(*) FROM " + view)) >= limit) {
            throw PenstockException.fixable(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the log of %s: %s is %d, and none is free. Raise it, and restart the server."
                            .formatted(session.endpoint(), setting, limit),
                    "ALTER SYSTEM SET %s = %d;".formatted(setting, limit + 4));
        }
    }

    @Override
    public void checkResume(Findings findings) {
        findings.attempt(() -> session.run("inspect the slot " + name, () -> {
            boolean idle = slot.requireUsable().activePid() == null;
            new SlotRisks(session).ofSettings().forEach(findings::note);
            new Rehearsal(session, findings).ofLog(idle && mayStream());
        }));
    }

    @Override
    public void checkAdmission(Scope scope, Findings findings) {
        findings.attempt(() -> session.run("inspect the publication", () -> {
            Publication publication = new Publication(session, name);
            publication
                    .toAdd(scope.wanted())
                    .forEach(table -> findings.note(
                            "Source: add %s to the publication %s".formatted(table.name(), publication.name())));
            new Rehearsal(session, findings)
                    .ofTables(
                            new Scope(
                                    scope.name(),
                                    scope.awaited().stream()
                                            .map(Scope.Awaited::plan)
                                            .toList()),
                            publication.name());
        }));
    }

    @Override
    public String identity(TablePlan table) {
        return session.call("identify the database", () -> PostgresCatalog.identity(session, table.name()));
    }

    @Override
    public OptionalLong estimateRows(TablePlan table) {
        String sql = "EXPLAIN SELECT FROM %s WHERE %s"
                .formatted(TableSql.from(table.name()), FilterText.forPreparing(table.where()));
        try {
            Matcher rows = ESTIMATED_ROWS.matcher(SearchPath.ofRole(session, () -> session.text(sql)));
            return rows.find() && session.holds(HAS_STATISTICS, PostgresSql.quote(table.name()))
                    ? OptionalLong.of(Long.parseLong(rows.group(1)))
                    : OptionalLong.empty();
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "a row", e);
        }
    }

    @Override
    public Map<Long, List<Feature>> features(List<TablePlan> tables) {
        return features(tables, Blueprint.Level.FULL);
    }

    @Override
    public Map<Long, List<Feature>> features(List<TablePlan> tables, Blueprint.Level level) {
        return session.call("read the indexes and constraints", () -> PostgresStructure.read(session, tables, level));
    }

    @Override
    public LinkCatalog links() {
        return new PostgresLinks(session);
    }

    @Override
    public ValueCatalog values() {
        return new PostgresValues(session);
    }

    @Override
    public Position now() {
        return session.call("read the log's position", () -> PostgresPosition.now(session));
    }

    @Override
    public Status status() {
        return session.call("inspect the slot " + name, () -> {
            Instant clock =
                    session.queryOne("SELECT now()", row -> row.getTimestamp(1).toInstant());
            Slot.State state = slot.state().filter(Slot.State::ours).orElse(null);
            if (state == null || state.loss() != null) {
                return new Status(clock, false, null, null, loss(state));
            }
            return new Status(
                    clock,
                    state.confirmedLsn() != null && state.activePid() != null && !state.awaitsPromotion(),
                    state.retainedBytes(),
                    state.headroomBytes(),
                    Obstacles.find(session, state).orElse(null));
        });
    }

    @Override
    public LogRetention logRetention(@Nullable Position ours) {
        Slot.State state = session.call("inspect the slot " + name, slot::state)
                .filter(Slot.State::ours)
                .orElse(null);
        // Before the copy is over, a slot that is missing may be about to be made.
        boolean lost = state == null ? ours != null : state.loss() != null;
        return lost ? new LogRetention(loss(state), null, null, Duration.ZERO) : LogRetention.CLEAR;
    }

    @Override
    public Optional<String> logWarning(Duration unread) {
        return session.call("inspect the slot " + name, () -> {
            Slot.State state = slot.state().filter(Slot.State::ours).orElse(null);
            return state == null ? Optional.empty() : new SlotRisks(session).of(state, name);
        });
    }

    @Override
    public boolean replicates(TablePlan table, String identity) {
        return session.call(
                "identify the database",
                () -> Standby.is(session) && PostgresCatalog.isOfSameCluster(identity(table), identity));
    }

    private String loss(Slot.@Nullable State state) {
        return "the slot %s %s".formatted(name, state == null ? "does not exist" : state.loss());
    }

    @Override
    public boolean mayHaveGiven(String position, @Nullable String notes) {
        return session.call("identify the database", () -> OriginCheck.mayHaveGiven(session, name, position, notes));
    }

    @Override
    public List<String> keptForPipelines() {
        return session.call("list the slots", () -> session.texts("""
                SELECT format('the slot %s of the database %s, which is %s', slot_name, database,
                              CASE WHEN active THEN 'being read' ELSE 'idle and keeps log' END)
                FROM pg_replication_slots WHERE starts_with(slot_name, 'penstock_') ORDER BY slot_name
                """));
    }

    @Override
    public List<String> remove() {
        return session.call("remove the slot and publication " + name, () -> {
            session.execute("SET default_transaction_read_only = off");
            List<String> done = new ArrayList<>();
            if (slot.drop()) {
                done.add("Dropped the slot " + name + ".");
            }
            new Publication(session, name).drop().ifPresent(done::add);
            return done;
        });
    }

    @Override
    public void close() {
        session.close();
    }
}
