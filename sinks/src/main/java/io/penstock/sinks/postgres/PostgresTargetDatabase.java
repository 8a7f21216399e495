package io.penstock.sinks.postgres;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.postgres.PlainPostgres;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.postgres.ddl.PostgresAlterer;
import io.penstock.sinks.postgres.ddl.PostgresStepExecutor;
import io.penstock.sinks.postgres.ddl.PostgresTargetPlanner;
import io.penstock.sinks.postgres.write.PostgresInspectedTable;
import io.penstock.sinks.postgres.write.PostgresRefillSql;
import io.penstock.sinks.postgres.write.PostgresRelation;
import io.penstock.sinks.postgres.write.PostgresStorage;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.postgres.write.PostgresTriggers;
import io.penstock.sinks.postgres.write.PostgresWriterSessions;
import io.penstock.sinks.sql.database.ProgressTable;
import io.penstock.sinks.sql.database.RefillSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TableAlterer;
import io.penstock.sinks.sql.database.TableStorage;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.RowFitter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Postgres's own part of a SQL target. */
final class PostgresTargetDatabase implements TargetDatabase {
    private static final TableName PROGRESS = new TableName(PostgresTable.OWN_SCHEMA, "progress");
    private static final ProgressTable.Layout LAYOUT =
            new ProgressTable.Layout("penstock.progress", "text COLLATE \"C\"", "text", "timestamptz", "");
    // A checkpoint counts on what we have committed, so it must survive a crash of the server.
    private static final String COMMIT_DURABLY =
            "SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'";

    private static final String MAY_USE_PROGRESS = """
            SELECT has_schema_privilege('penstock', 'USAGE') AND bool_and(has_table_privilege(?::oid, p))
            FROM pg_catalog.unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS p
            """;

    private final Session session;
    private final TargetSettings settings;
    private final ProgressTable progress;
    private final Map<Long, Long> oids = new HashMap<>();
    private final PostgresWriterSessions writers;
    private @Nullable String writer;
    private boolean triggersSilenced;

    PostgresTargetDatabase(Session session, TargetSettings settings) {
        this.session = session;
        this.settings = settings;
        this.writers = new PostgresWriterSessions(session);
        this.progress = new ProgressTable(session, settings.pipeline(), LAYOUT, () -> exists(PROGRESS));
    }

    @Override
    public Session session() {
        return session;
    }

    @Override
    public ProgressTable progress() {
        return progress;
    }

    @Override
    public StepExecutor stepExecutor() {
        return new PostgresStepExecutor(session, settings, () -> Objects.toString(writer, ""));
    }

    @Override
    public PlainDatabase plain() {
        return new PlainPostgres(session);
    }

    @Override
    public TableName spell(TableName table, TablePlan like) {
        return spell(table);
    }

    @Override
    public TableName spell(TableName table) {
        return table.qualified(TableName.PUBLIC);
    }

    @Override
    public TableName ownTable(String name) {
        return new TableName(PostgresTable.OWN_SCHEMA, name);
    }

    @Override
    public List<TableName> ownTables(String prefix) throws SQLException {
        return session.query(
                "SELECT tablename FROM pg_tables WHERE schemaname = ? AND starts_with(tablename, ?)",
                row -> ownTable(row.getString(1)),
                PostgresTable.OWN_SCHEMA,
                prefix);
    }

    @Override
    public boolean exists(TableName table) throws SQLException {
        return PostgresCatalog.findOid(session, table).isPresent();
    }

    @Override
    public Replacement replacement() {
        return settings.replacement();
    }

    @Override
    public void prepareToClear() throws SQLException {
        triggersSilenced = PostgresTriggers.silence(session);
    }

    @Override
    public void clear(Scope scope) throws SQLException {
        for (TablePlan plan : scope.tables()) {
            PostgresTable table = PostgresTable.require(session, plan);
            PostgresTriggers.requireNoneActing(session, new long[] {table.oid()}, triggersSilenced);
            new PostgresRelation(session, table, table.sqlName(), false).clear();
        }
    }

    @Override
    public void requireProgressAccess() throws SQLException {
        Optional<Long> oid = PostgresCatalog.findOid(session, PROGRESS);
        if (oid.isPresent() && !session.holds(MAY_USE_PROGRESS, oid.get())) {
            throw PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot use %s on the target %s: another role made it.".formatted(PROGRESS, session.endpoint()),
                    "GRANT USAGE, CREATE ON SCHEMA penstock TO %1$s; GRANT SELECT, INSERT, UPDATE, DELETE ON penstock.progress TO %1$s;"
                            .formatted(PostgresSql.quote(session.endpoint().user())));
        }
    }

    @Override
    public List<String> plan(Scope scope, boolean firstStart, Findings findings) throws SQLException {
        return new PostgresTargetPlanner(session, settings, findings)
                .plan(scope, firstStart, progress.tablesOfOthers(), new TableStamps(this));
    }

    @Override
    public void checkServer(Scope scope, Findings findings) throws SQLException {
        if (session.holds("SELECT pg_is_in_recovery()")) {
            findings.problem(
                    ErrorCode.SERVER_SETTING,
                    "Cannot write to %s: it is a standby. Point the target at the primary."
                            .formatted(session.endpoint()));
        }
        if (!PostgresTriggers.silence(session)) {
            List<Long> existing = new ArrayList<>();
            for (TablePlan table : scope.tables()) {
                PostgresCatalog.findOid(session, PostgresTable.nameOf(table)).ifPresent(existing::add);
            }
            PostgresTriggers.requireNoneActing(
                    session, existing.stream().mapToLong(Long::longValue).toArray(), false);
        }
    }

    @Override
    public String identity(TableName table) throws SQLException {
        return PostgresCatalog.identity(session, table);
    }

    @Override
    public String sqlName(TablePlan table) {
        return PostgresSql.quote(PostgresTable.nameOf(table));
    }

    /** Each version of a row has the id of the transaction that wrote it. */
    @Override
    public String fingerprint(TablePlan table) throws SQLException {
        return session.queryAsIs(
                        "SELECT concat(count(*), ' ', sum(xmin::text::bigint)) FROM " + sqlName(table),
                        row -> row.getString(1))
                .get(0);
    }

    @Override
    public void excludeOtherClaims() throws SQLException {
        session.texts("SELECT pg_advisory_xact_lock(?)", PROGRESS.id());
    }

    @Override
    public void becomeWriter(String lineage) throws SQLException {
        String name = WriterNames.onServer(settings, lineage);
        writer = name;
        triggersSilenced = PostgresTriggers.silence(session);
        Map<String, String> wanted = new LinkedHashMap<>();
        PostgresWriterSessions.SCANNING_PLANS.forEach(plan -> wanted.put(plan, "off"));
        wanted.put("application_name", PostgresSql.literal(PostgresUrl.sessionName(session.endpoint(), name)));
        if (session.text("SHOW synchronous_commit").equals("off")) {
            wanted.put("synchronous_commit", "local");
        }
        session.set(wanted);
    }

    @Override
    public Presence showPresence(String lineage) throws SQLException {
        return session.isPooled() && progress.read().isPresent()
                ? Heartbeat.start(session, settings, WriterNames.onServer(settings, lineage))
                : () -> {};
    }

    @Override
    public void dropPresence() throws SQLException {
        Heartbeat.drop(session, settings.pipeline());
    }

    @Override
    public boolean hasWriter(String lineage) throws SQLException {
        String name = WriterNames.onServer(settings, lineage);
        return writers.exist(name) || Heartbeat.isHeard(session, name);
    }

    @Override
    public void endWriters(String... lineages) throws SQLException {
        writers.end(Stream.of(lineages)
                .map(name -> WriterNames.onServer(settings, name))
                .toList());
    }

    @Override
    public TableAlterer alterer() {
        return new PostgresAlterer(session, settings);
    }

    @Override
    public RefillSql refillSql() {
        return new PostgresRefillSql(session);
    }

    @Override
    public TableStorage storage() {
        return new PostgresStorage(session);
    }

    @Override
    public OnDrop onDrop() {
        return settings.onDrop();
    }

    @Override
    public boolean foldsColumnNames() {
        return false;
    }

    @Override
    public InspectedTable inspect(TablePlan plan) throws SQLException {
        PostgresTable table = PostgresTable.find(session, plan).orElse(null);
        if (table == null) {
            throw new TableStamps(this).missing(plan);
        }
        oids.put(plan.id(), table.oid());
        return new PostgresInspectedTable(session, table, new RowFitter(plan, table.conversions(), settings));
    }

    @Override
    public boolean isDuplicateKey(SQLException failure) {
        return PostgresErrors.is(failure, PostgresErrors.UNIQUE_VIOLATION);
    }

    @Override
    public void commit(Set<TablePlan> written) throws SQLException {
        if (writer == null) {
            session.texts(COMMIT_DURABLY);
        }
        // We look each time, because a trigger or a cascade that someone added since would take our writes for real
        // ones.
        if (!written.isEmpty()) {
            PostgresTriggers.requireNoneActing(
                    session,
                    written.stream()
                            .mapToLong(table -> requireNonNull(oids.get(table.id())))
                            .toArray(),
                    triggersSilenced);
        }
        session.connection().commit();
    }
}
