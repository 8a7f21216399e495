package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresErrors;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.sql.BuildSite;
import io.penstock.sinks.sql.BuildSql;
import io.penstock.sinks.sql.BuildStep;
import io.penstock.sinks.sql.BuildTable;
import io.penstock.sinks.sql.ProgressTable;
import java.sql.SQLException;
import java.util.Optional;

/** Builds beside a running writer: indexes concurrently, and constraints first without a look at the rows. */
final class PostgresBuildSite implements BuildSite {
    private static final String INDEX_IS_VALID = """
            SELECT indisvalid FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = to_regclass(?) AND relname = ?::text
            """;
    private static final String CONSTRAINT_IS_VALID =
            "SELECT convalidated FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ?::text";

    private final Session session;
    private final TargetSettings settings;
    private final BuildTable table;

    PostgresBuildSite(Session session, TargetSettings settings, ProgressTable.Layout layout) {
        TableName name = new TableName(PostgresTarget.SCHEMA, BuildTable.name(settings.pipeline()));
        this.session = session;
        this.settings = settings;
        this.table = new BuildTable(
                session,
                PostgresSql.quote(name),
                layout,
                () -> PostgresCatalog.findOid(session, name).isPresent());
    }

    @Override
    public BuildTable table() {
        return table;
    }

    @Override
    public BuildSql sql(Scope scope) {
        return new PostgresBuildSql(session, settings, scope);
    }

    @Override
    public boolean ddlCommits() {
        return false;
    }

    @Override
    public boolean isAtWork(String writer) throws SQLException {
        return session.holds(
                "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = ? AND datname = current_database() AND state = 'active')",
                PostgresTargetDatabase.writerName(writer));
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
        // A brief wait is longer than deadlock_timeout, after which an autovacuum gives way.
        session.execute("RESET enable_seqscan; RESET enable_hashjoin; RESET enable_mergejoin; SET lock_timeout = "
                + (step.kind().isBrief() ? "'2s'" : "0"));
    }

    @Override
    public void undo(BuildStep step) throws SQLException {
        if (step.kind() == BuildStep.Kind.VALIDATION
                && !validity(CONSTRAINT_IS_VALID, step).orElse(true)) {
            session.execute("SET lock_timeout = '2s'; ALTER TABLE %s DROP CONSTRAINT %s"
                    .formatted(PostgresSql.quote(step.table()), PostgresSql.quote(step.name())));
        } else if (!validity(INDEX_IS_VALID, step).orElse(true)) {
            session.execute("DROP INDEX CONCURRENTLY "
                    + PostgresSql.quote(new TableName(step.table().schema(), step.name())));
        }
    }

    @Override
    public String describe(BuildStep step, SQLException failure) {
        return "the target said: " + PostgresErrors.describe(failure);
    }

    private Optional<Boolean> validity(String sql, BuildStep step) throws SQLException {
        return session.queryFirst(sql, row -> row.getBoolean(1), PostgresSql.quote(step.table()), step.name());
    }
}
