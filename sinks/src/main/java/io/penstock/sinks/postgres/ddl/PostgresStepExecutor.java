package io.penstock.sinks.postgres.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.postgres.write.MovedNames;
import io.penstock.sinks.postgres.write.PostgresConstraints;
import io.penstock.sinks.postgres.write.PostgresWriterSessions;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.ClauseEditor;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.WriterNames;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds beside a running writer: indexes concurrently, and constraints first without a look at the rows. */
public final class PostgresStepExecutor implements StepExecutor {
    private static final String INDEX_IS_VALID = """
            SELECT indisvalid FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = to_regclass(?) AND relname = ?::text
            """;
    private static final String CONSTRAINT_IS_VALID =
            "SELECT convalidated FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ?::text";

    private static final String IS_PARTITIONED =
            "SELECT EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = to_regclass(?))";
    private static final String CONSTRAINT_TYPE =
            "SELECT contype FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ?::text";
    private static final String COLUMN = """
            SELECT attnotnull, attidentity <> '', atthasdef AND attgenerated = '' FROM pg_attribute
            WHERE attrelid = to_regclass(?) AND attname = ?::text
            """;
    private static final String HAS_TIME_LIMIT = """
            SELECT bool_or(reset_val <> '0') FROM pg_settings WHERE name IN ('statement_timeout', 'transaction_timeout', 'lock_timeout')
            """;

    /** These states say that there is no such table, object, function, column or schema. */
    private static final Set<String> MISSING = Set.of("42P01", "42704", "42883", "42703", "3F000");

    private final Session session;
    private final TargetSettings settings;

    private final Supplier<String> writer;

    /** @param writer gives the name under which the session writes */
    public PostgresStepExecutor(Session session, TargetSettings settings, Supplier<String> writer) {

        this.session = session;
        this.settings = settings;
        this.writer = writer;
    }

    @Override
    public FeatureSql sql(Scope scope) throws SQLException {
        return new PostgresFeatureSql(session, settings, scope);
    }

    @Override
    public Optional<ClauseEditor> clauses(Scope scope) throws SQLException {
        return Optional.of(new PostgresClauses(session, new MovedNames(session, scope)));
    }

    @Override
    public boolean ddlCommits() {
        return false;
    }

    @Override
    public boolean isAtWork(String name) throws SQLException {
        return new PostgresWriterSessions(session).areAtWork(WriterNames.onServer(settings, name));
    }

    @Override
    public boolean indexesForeignKeys() {
        return false;
    }

    @Override
    public boolean isDone(BuildStep step) throws SQLException {
        return switch (step.kind()) {
            case INDEX, UNIQUE_INDEX -> validity(INDEX_IS_VALID, step).orElse(false);
            case UNIQUE_CONSTRAINT, CHECK, FOREIGN_KEY ->
                validity(CONSTRAINT_IS_VALID, step).isPresent();
            case VALIDATION -> validity(CONSTRAINT_IS_VALID, step).orElse(false);
            default -> false;
        };
    }

    /** A concurrent build waits for every older transaction in the database, and holds nobody up meanwhile. */
    @Override
    public void prepareFor(BuildStep step) throws SQLException {
        Map<String, String> wanted = new LinkedHashMap<>();
        PostgresWriterSessions.SCANNING_PLANS.forEach(plan -> wanted.put(plan, "DEFAULT"));
        // A brief wait is longer than deadlock_timeout, after which an autovacuum gives way.
        wanted.put("lock_timeout", step.isOnline() ? "0" : "'2s'");
        session.set(wanted);
    }

    @Override
    public void execute(BuildStep step) throws SQLException {
        if (actsOnWrites(step) && !session.text("SHOW session_replication_role").equals("replica")) {
            // The object would act on our writes, which would stop the job.
            throw new SQLException(
                    "the role may not set session_replication_role", PostgresErrors.INSUFFICIENT_PRIVILEGE);
        } else if (!step.kind().isIndex() || !step.isOnline()) {
            session.execute(step.sql());
        } else if (session.holds(IS_PARTITIONED, PostgresSql.quote(step.table()))) {
            new PartitionedIndex(session, step.table(), step.name()).build(step.sql(), this::buildIndex);
        } else {
            buildIndex(step.sql());
        }
    }

    @Override
    public void executeAlone(BuildStep step) throws SQLException {
        if (session.holds(IS_PARTITIONED, PostgresSql.quote(step.table()))) {
            execute(step);
        } else {
            session.execute(step.sql().replaceFirst(" CONCURRENTLY ", " "));
        }
    }

    /** Returns whether it makes something that only the replica role keeps from acting on our writes. */
    static boolean actsOnWrites(BuildStep step) {
        return step.kind().isMain()
                && Stream.of("the foreign key ", "the trigger ", "the rule ").anyMatch(step.what()::startsWith);
    }

    /** An index that needs our settings is built in a transaction behind a pooler. That holds up our writes, but no reader. */
    private void buildIndex(String sql) throws SQLException {
        if (session.isPooled() && (sql.contains("'") || session.holds(HAS_TIME_LIMIT))) {
            session.execute(sql.replaceFirst(" CONCURRENTLY ", " "));
        } else {
            executeConcurrently(sql);
        }
    }

    @Override
    public void undo(BuildStep.Kind kind, TableName table, String name) throws SQLException {
        boolean isTrial = kind == BuildStep.Kind.NOT_NULL;
        String constraint = isTrial ? PostgresConstraints.NOT_NULL_TRIAL : name;
        if (kind.isIndex() && session.holds(IS_PARTITIONED, PostgresSql.quote(table))) {
            new PartitionedIndex(session, table, name).tidy();
        } else if (kind.isIndex() && !validity(INDEX_IS_VALID, table, name).orElse(true)) {
            executeConcurrently("DROP INDEX CONCURRENTLY " + PostgresSql.quote(new TableName(table.schema(), name)));
        } else if ((isTrial || kind == BuildStep.Kind.CHECK || kind == BuildStep.Kind.FOREIGN_KEY)
                && validity(CONSTRAINT_IS_VALID, table, constraint)
                        .filter(valid -> isTrial || !valid)
                        .isPresent()) {
            session.set("lock_timeout", "'2s'");
            session.execute("ALTER TABLE %s DROP CONSTRAINT %s"
                    .formatted(PostgresSql.quote(table), PostgresSql.quote(constraint)));
        }
    }

    @Override
    public boolean isAboutMissing(SQLException failure) {
        return MISSING.contains(String.valueOf(failure.getSQLState()));
    }

    @Override
    public String statement(BuildStep step, List<BuildStep> earlier) {
        return step.kind() == BuildStep.Kind.NOT_NULL
                ? "ALTER TABLE %s ALTER COLUMN %s SET NOT NULL"
                        .formatted(PostgresSql.quote(step.table()), PostgresSql.quote(step.name()))
                : step.sql();
    }

    @Override
    public Optional<String> dropSql(BuildStep.Kind kind, TableName table, String name) throws SQLException {
        String relation = PostgresSql.quote(table);
        String quoted = PostgresSql.quote(name);
        String column = "ALTER TABLE %s ALTER COLUMN %s DROP ".formatted(relation, quoted);
        if (kind == BuildStep.Kind.DEFAULT) {
            return session.queryFirst(
                            COLUMN,
                            row -> row.getBoolean(2) ? "IDENTITY" : row.getBoolean(3) ? "DEFAULT" : "",
                            relation,
                            name)
                    .filter(what -> !what.isEmpty())
                    .map(what -> column + what);
        } else if (kind == BuildStep.Kind.NOT_NULL) {
            return session.queryFirst(COLUMN, row -> row.getBoolean(1), relation, name)
                            .orElse(false)
                    ? Optional.of(column + "NOT NULL")
                    : dropSql(BuildStep.Kind.CHECK, table, PostgresConstraints.NOT_NULL_TRIAL);
        }
        Optional<String> type = session.queryFirst(CONSTRAINT_TYPE, row -> row.getString(1), relation, name)
                .filter(letter -> !kind.isIndex() || "pu".contains(letter));
        if (type.isPresent()) {
            return Optional.of("ALTER TABLE %s DROP CONSTRAINT %s".formatted(relation, quoted));
        }
        return session.queryFirst(
                        INDEX_IS_VALID,
                        row -> "DROP INDEX " + PostgresSql.quote(new TableName(table.schema(), name)),
                        relation,
                        name)
                .filter(any -> kind.isIndex());
    }

    /** A constraint gets the new name of its index. */
    @Override
    public Optional<String> renameSql(BuildStep step, String from) {
        String name = PostgresSql.quote(step.name());
        return Optional.of(
                step.kind().isIndex()
                        ? "ALTER INDEX %s RENAME TO %s"
                                .formatted(
                                        PostgresSql.quote(
                                                new TableName(step.table().schema(), from)),
                                        name)
                        : "ALTER TABLE %s RENAME CONSTRAINT %s TO %s"
                                .formatted(PostgresSql.quote(step.table()), PostgresSql.quote(from), name));
    }

    @Override
    public Optional<PenstockException> obstacle(TablePlan table, String column, @Nullable Column retyped)
            throws SQLException {
        return new PostgresObstacles(session, table, column, retyped).find();
    }

    @Override
    public String describe(BuildStep step, SQLException failure) {
        return "the target said: " + PostgresErrors.describe(failure);
    }

    private void executeConcurrently(String sql) throws SQLException {
        session.executeBare(session.isPooled() ? PostgresWriterSessions.signature(writer.get()) + sql : sql);
    }

    private Optional<Boolean> validity(String sql, BuildStep step) throws SQLException {
        return validity(sql, step.table(), step.name());
    }

    private Optional<Boolean> validity(String sql, TableName table, String name) throws SQLException {
        return session.queryFirst(sql, row -> row.getBoolean(1), PostgresSql.quote(table), name);
    }
}
