package io.penstock.sinks.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.PlainMysql;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.mysql.ddl.MysqlAlterer;
import io.penstock.sinks.mysql.ddl.MysqlStepExecutor;
import io.penstock.sinks.mysql.ddl.MysqlTargetPlanner;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlInspectedTable;
import io.penstock.sinks.mysql.write.MysqlRefillSql;
import io.penstock.sinks.mysql.write.MysqlRelation;
import io.penstock.sinks.mysql.write.MysqlStorage;
import io.penstock.sinks.mysql.write.MysqlTable;
import io.penstock.sinks.mysql.write.MysqlTriggers;
import io.penstock.sinks.mysql.write.MysqlWriterSessions;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MySQL's own part of a SQL target. */
final class MysqlTargetDatabase implements TargetDatabase {
    private static final TableName PROGRESS = new TableName("", MysqlTable.OWN_PREFIX + "progress");
    private static final ProgressTable.Layout LAYOUT = new ProgressTable.Layout(
            PROGRESS.name(),
            "varchar(64)",
            "longtext",
            "datetime(3)",
            "ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
    private static final int CLAIM_WAIT_SECONDS = 300;

    private final Session session;
    private final TargetSettings settings;
    private final ProgressTable progress;
    private final ColumnMapper mapper;
    private final MysqlWriterSessions writers;
    private @Nullable Grants grants;

    MysqlTargetDatabase(Session session, TargetSettings settings) {
        this.session = session;
        this.settings = settings;
        this.progress = new ProgressTable(session, settings.pipeline(), LAYOUT, () -> exists(PROGRESS));
        this.writers = new MysqlWriterSessions(session);
        this.mapper = new ColumnMapper(session);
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
        return new MysqlStepExecutor(session, settings, mapper);
    }

    @Override
    public PlainDatabase plain() {
        return new PlainMysql(session);
    }

    @Override
    public TableName spell(TableName table, TablePlan like) {
        return like.isIn(MysqlSql.DIALECT) ? table : table.relativeTo(TableName.PUBLIC);
    }

    @Override
    public TableName spell(TableName table) {
        return table.relativeTo(TableName.PUBLIC);
    }

    @Override
    public TableName ownTable(String name) {
        return new TableName("", MysqlTable.OWN_PREFIX + name);
    }

    @Override
    public List<TableName> ownTables(String prefix) throws SQLException {
        return session.query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND locate(?, table_name) = 1",
                row -> new TableName("", row.getString(1)),
                MysqlTable.OWN_PREFIX + prefix);
    }

    @Override
    public boolean exists(TableName table) throws SQLException {
        return MysqlCatalog.find(session, table).isPresent();
    }

    @Override
    public Replacement replacement() {
        return settings.replacement();
    }

    @Override
    public void clear(Scope scope) throws SQLException {
        for (TablePlan plan : scope.tables()) {
            new MysqlRelation(
                            session, MysqlTable.require(session, mapper, plan), MysqlSql.quote(MysqlTable.nameOf(plan)))
                    .clear();
        }
    }

    /** The catalog hides a table from an account that may not use it, which must not pass for a target that was cleared. */
    @Override
    public void requireProgressAccess() throws SQLException {
        if (MysqlCatalog.find(session, PROGRESS).isEmpty()) {
            MysqlTargetPlanner.requireGrants(session, grants(), PROGRESS, MysqlTargetPlanner.OWNING);
        }
    }

    @Override
    public List<String> plan(Scope scope, boolean firstStart, Findings findings) throws SQLException {
        MysqlTargetPlanner.requireGrants(session, grants(), PROGRESS, MysqlTargetPlanner.OWNING);
        // A table in another database than the URL's can be the very one that was backed up.
        Set<TableName> ours = progress.read()
                .map(earlier -> ScopeDefinition.parse(earlier.definition()).targetNames())
                .orElse(Set.of());
        Predicate<TablePlan> replaceable = table -> MysqlTable.nameOf(table).isInDefaultSchema()
                || ours.contains(table.targetName().qualified(TableName.PUBLIC));
        return new MysqlTargetPlanner(session, grants(), mapper, findings)
                .plan(
                        scope,
                        firstStart,
                        firstStart && !scope.tables().isEmpty()
                                ? tablesOfOthers(scope.tables())
                                : progress.tablesOfOthers(),
                        replaceable,
                        new TableStamps(this));
    }

    @Override
    public Map<String, Set<TableName>> tablesOfOthers(List<TablePlan> wanted) throws SQLException {
        Map<String, Set<TableName>> others = progress.tablesOfOthers();
        others.putAll(NeighbourPipelines.tablesOf(
                session,
                grants(),
                PROGRESS.name(),
                wanted.stream().map(table -> nameOf(table).schema()).collect(Collectors.toSet())));
        return others;
    }

    @Override
    public void checkServer(Scope scope, Findings findings) throws SQLException {
        if (session.holds("SELECT @@global.read_only")) {
            findings.problem(
                    ErrorCode.SERVER_SETTING,
                    "Cannot write to %s: read_only is on, as on a replica. Point the target at the primary."
                            .formatted(session.endpoint()));
        }
        if (session.holds("SELECT @@log_bin AND @@global.binlog_format = 'STATEMENT'")) {
            findings.fixable(
                    ErrorCode.SERVER_SETTING,
                    "Cannot write to %s: its binlog_format is STATEMENT, which does not allow READ COMMITTED."
                            .formatted(session.endpoint()),
                    "SET GLOBAL binlog_format = 'ROW';");
        }
    }

    @Override
    public String identity(TableName table) throws SQLException {
        return MysqlCatalog.identity(session, table);
    }

    @Override
    public String sqlName(TablePlan table) {
        return MysqlSql.quote(MysqlTable.nameOf(table));
    }

    @Override
    public String fingerprint(TablePlan table) throws SQLException {
        return String.valueOf(session.queryAsIs("CHECKSUM TABLE " + sqlName(table), row -> row.getLong(2))
                .get(0));
    }

    @Override
    public void excludeOtherClaims() throws SQLException {
        if (!session.holds("SELECT get_lock(?, ?)", claimLock(), CLAIM_WAIT_SECONDS)) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot create the tables on the target %s: another pipeline has been doing that for minutes. Run again."
                            .formatted(session.endpoint()));
        }
    }

    @Override
    public void admitOtherClaims() throws SQLException {
        session.texts("SELECT release_lock(?)", claimLock());
    }

    private String claimLock() throws SQLException {
        return "penstock claim " + Digest.hex(List.of(MysqlCatalog.database(session)));
    }

    @Override
    public void becomeWriter(String lineage) throws SQLException {
        writers.mark(WriterNames.onServer(settings, lineage));
    }

    @Override
    public boolean hasWriter(String lineage) throws SQLException {
        return writers.exist(WriterNames.onServer(settings, lineage));
    }

    @Override
    public void endWriters(String... lineages) throws SQLException {
        writers.end(Stream.of(lineages)
                .map(name -> WriterNames.onServer(settings, name))
                .toList());
    }

    @Override
    public TableAlterer alterer() {
        return new MysqlAlterer(session, mapper);
    }

    @Override
    public RefillSql refillSql() {
        return new MysqlRefillSql(session);
    }

    @Override
    public TableStorage storage() {
        return new MysqlStorage(session, this::grants);
    }

    @Override
    public OnDrop onDrop() {
        return settings.onDrop();
    }

    @Override
    public boolean foldsColumnNames() {
        return true;
    }

    @Override
    public InspectedTable inspect(TablePlan plan) throws SQLException {
        MysqlTable table = MysqlTable.find(session, mapper, plan).orElse(null);
        if (table == null) {
            throw new TableStamps(this).missing(plan);
        }
        return new MysqlInspectedTable(session, mapper, table, new RowFitter(plan, table.conversions(), settings));
    }

    @Override
    public boolean isDuplicateKey(SQLException failure) {
        return MysqlErrors.is(failure, MysqlErrors.DUPLICATE_KEY);
    }

    /** No session can turn triggers off. Our writes hold the tables' metadata locks, so none can come or go before the commit. */
    @Override
    public void commit(Set<TablePlan> written) throws SQLException {
        for (TablePlan table : written) {
            MysqlTriggers.requireAllStandAside(session, table);
        }
        session.connection().commit();
        writers.announce();
    }

    private Grants grants() throws SQLException {
        if (grants == null) {
            grants = Grants.of(session);
        }
        return grants;
    }
}
