package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.copy.PostgresChunkReader;
import io.penstock.sources.postgres.filter.PostgresFilterEvaluator;
import io.penstock.sources.postgres.log.LogClock;
import io.penstock.sources.postgres.log.ReplicationStream;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Visibility;
import java.sql.SQLException;
import java.util.List;

/** Runs the queries that a job needs, so that `check` finds what a managed server lacks or withholds. It changes nothing. */
final class Rehearsal {
    // These write, wait, or need a change to have happened, so only the right to call them is tested.
    private static final String WITHHELD_FUNCTIONS = """
            SELECT oid::regprocedure::text FROM pg_proc
            WHERE pronamespace = 'pg_catalog'::regnamespace AND NOT has_function_privilege(oid, 'EXECUTE') AND proname IN (
              'pg_create_logical_replication_slot', 'pg_drop_replication_slot', 'pg_advisory_lock', 'pg_current_xact_id',
              'pg_snapshot_xmin', 'pg_snapshot_xmax', 'pg_relation_filenode', 'pg_relation_size')
            ORDER BY 1
            """;

    private final Session session;
    private final Findings findings;

    Rehearsal(Session session, Findings findings) {
        this.session = session;
        this.findings = findings;
    }

    /** @param streams whether to open a replication connection too, which takes one of the server's senders */
    void ofLog(boolean streams) {
        attempt("read the log's position", () -> {
            PostgresPosition now = PostgresPosition.now(session);
            Visibility.now(session);
            new LogClock(session).sample();
            if (streams) {
                try (ReplicationStream stream = new ReplicationStream(session.endpoint())) {
                    stream.switchPoints(now.timeline());
                    stream.boundTimeout();
                }
            }
        });
        attempt("inspect the server's functions", this::requireFunctions);
    }

    void ofTables(Scope scope, String publication) {
        attempt("read the catalog", () -> CatalogFacts.firstNotes(session, scope, publication));
        for (TablePlan table : scope.tables()) {
            attempt(
                    "read " + table.name(),
                    () -> SearchPath.ofRole(session, () -> {
                        PostgresChunkReader.rehearse(session, table);
                        table.neededGeneratedColumns()
                                .forEach(place ->
                                        new PostgresFilterEvaluator(session).generate(table, place, List.of()));
                        return table;
                    }));
        }
    }

    private void requireFunctions() throws SQLException {
        String withheld = String.join(", ", session.texts(WITHHELD_FUNCTIONS));
        if (!withheld.isEmpty()) {
            Endpoint endpoint = session.endpoint();
            findings.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot read the log of %s: the role %s may not call %s."
                            .formatted(endpoint, endpoint.user(), withheld),
                    "GRANT EXECUTE ON FUNCTION %s TO %s;".formatted(withheld, PostgresSql.quote(endpoint.user())));
        }
    }

    private void attempt(String action, Session.Step step) {
        findings.attempt(() -> session.run(action, step));
    }
}
