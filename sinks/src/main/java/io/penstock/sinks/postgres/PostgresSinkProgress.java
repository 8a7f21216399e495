package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresConnector;
import io.penstock.model.Endpoint;
import io.penstock.model.Findings;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Claims a target at a first start, and fences its older writers at every other. */
record PostgresSinkProgress(Endpoint endpoint, String pipeline, Scope scope) implements SinkProgress {
    // A writer that is paused, or cut off, in mid-transaction would otherwise keep its row locks from us.
    private static final String END_OLDER_WRITERS = """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE application_name = ? AND datname = current_database() AND usename = session_user
            """;

    /** What a lineage's writers call themselves. */
    static String writerName(String lineage) {
        return PostgresConnector.APPLICATION_NAME + " " + lineage;
    }

    @Override
    public boolean claim(String lineage) {
        try (Session session = PostgresConnector.readWrite(endpoint)) {
            return session.call("create the tables", () -> {
                session.connection().setAutoCommit(false);
                // Pipelines that start together would race to create what they share.
                session.texts("SELECT pg_advisory_xact_lock(?)", ProgressTable.NAME.id());
                ProgressTable progress = new ProgressTable(session, pipeline);
                Optional<Progress> earlier = progress.lock();
                earlier.ifPresent(Progress::requireBlank);

                Findings findings = new Findings();
                List<String> statements = new TargetPlanner(session, pipeline, findings).plan(scope, true);
                findings.throwFirstProblem();
                for (String statement : statements) {
                    session.execute(statement);
                }
                if (!progress.exists()) {
                    progress.create();
                }
                progress.delete();
                progress.insert(lineage, ScopeDefinition.of(scope));
                Staging.dropAll(session, pipeline);
                createStaging(session);
                commit(session);
                return earlier.isPresent();
            });
        }
    }

    @Override
    public Fence fence(String lineage) {
        try (Session session = PostgresConnector.readWrite(endpoint)) {
            return session.call("take over the progress row", () -> {
                session.texts(END_OLDER_WRITERS, writerName(lineage));
                session.connection().setAutoCommit(false);
                ProgressTable table = new ProgressTable(session, pipeline);
                Progress progress = Progress.require(table.lock(), lineage);
                table.setEpoch(progress.epoch() + 1);
                // A table may have been given a unique index since the last start.
                createStaging(session);
                commit(session);
                return new Fence(
                        progress.epoch() + 1,
                        Stream.ofNullable(progress.position()).toList());
            });
        }
    }

    private void createStaging(Session session) throws SQLException {
        for (TablePlan plan : scope.tables()) {
            TargetTable table = TargetTable.require(session, plan);
            if (table.constrained()) {
                Staging.createIfMissing(session, pipeline, table);
            }
        }
    }

    private static void commit(Session session) throws SQLException {
        session.texts(PostgresTargetSession.COMMIT_DURABLY);
        session.connection().commit();
    }
}
