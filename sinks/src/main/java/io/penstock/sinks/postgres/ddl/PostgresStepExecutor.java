package io.penstock.sinks.postgres.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.postgres.write.PostgresWriterSessions;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.WriterNames;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Builds beside a running writer: indexes concurrently, and constraints first without a look at the rows. */
public final class PostgresStepExecutor implements StepExecutor {
    private static final String INDEX_IS_VALID = """
            SELECT indisvalid FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = to_regclass(?) AND relname = ?::text
            """;
    private static final String CONSTRAINT_IS_VALID =
            "SELECT convalidated FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ?::text";

    private static final String HAS_TIME_LIMIT = """
            SELECT bool_or(reset_val <> '0') FROM pg_settings WHERE name IN ('statement_timeout', 'transaction_timeout', 'lock_timeout')
            """;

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
    public FeatureSql sql(Scope scope) {
        return new PostgresFeatureSql(session, settings, scope);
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
    public boolean isDone(BuildStep step) throws SQLException {
        return switch (step.kind()) {
            case INDEX, UNIQUE_INDEX -> validity(INDEX_IS_VALID, step).orElse(false);
            case UNIQUE_CONSTRAINT, CHECK, FOREIGN_KEY ->
                validity(CONSTRAINT_IS_VALID, step).isPresent();
            case VALIDATION -> validity(CONSTRAINT_IS_VALID, step).orElse(false);
            case SETTING, LEFT_OUT -> false;
        };
    }

    /** A concurrent build waits for every older transaction in the database, and holds nobody up meanwhile. */
    @Override
    public void prepareFor(BuildStep step) throws SQLException {
        Map<String, String> wanted = new LinkedHashMap<>();
        PostgresWriterSessions.SCANNING_PLANS.forEach(plan -> wanted.put(plan, "DEFAULT"));
        // A brief wait is longer than deadlock_timeout, after which an autovacuum gives way.
        wanted.put("lock_timeout", step.kind().isBrief() ? "'2s'" : "0");
        session.set(wanted);
    }

    /** An index that needs our settings is built in a transaction behind a pooler. That holds up our writes, but no reader. */
    @Override
    public void execute(BuildStep step) throws SQLException {
        if (step.kind() != BuildStep.Kind.INDEX && step.kind() != BuildStep.Kind.UNIQUE_INDEX) {
            session.execute(step.sql());
        } else if (session.isPooled() && (step.sql().contains("'") || session.holds(HAS_TIME_LIMIT))) {
            session.execute(step.sql().replaceFirst(" CONCURRENTLY ", " "));
        } else {
            executeConcurrently(step.sql());
        }
    }

    @Override
    public void undo(BuildStep step) throws SQLException {
        if (step.kind() == BuildStep.Kind.VALIDATION
                && !validity(CONSTRAINT_IS_VALID, step).orElse(true)) {
            session.set("lock_timeout", "'2s'");
            session.execute("ALTER TABLE %s DROP CONSTRAINT %s"
                    .formatted(PostgresSql.quote(step.table()), PostgresSql.quote(step.name())));
        } else if (!validity(INDEX_IS_VALID, step).orElse(true)) {
            executeConcurrently("DROP INDEX CONCURRENTLY "
                    + PostgresSql.quote(new TableName(step.table().schema(), step.name())));
        }
    }

    @Override
    public String describe(BuildStep step, SQLException failure) {
        return "the target said: " + PostgresErrors.describe(failure);
    }

    private void executeConcurrently(String sql) throws SQLException {
        session.executeBare(session.isPooled() ? PostgresWriterSessions.signature(writer.get()) + sql : sql);
    }

    private Optional<Boolean> validity(String sql, BuildStep step) throws SQLException {
        return session.queryFirst(sql, row -> row.getBoolean(1), PostgresSql.quote(step.table()), step.name());
    }
}
