package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks, reports on and cleans up a Postgres target. */
final class PostgresTargetAdmin implements TargetAdmin {
    private static final String MAY_USE_PROGRESS = """
            SELECT has_schema_privilege('penstock', 'USAGE') AND bool_and(has_table_privilege(?::oid, p))
            FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS p
            """;

    private final Session session;
    private final String pipeline;
    private final ProgressTable progress;

    PostgresTargetAdmin(Session session, String pipeline) {
        this.session = session;
        this.pipeline = pipeline;
        this.progress = new ProgressTable(session, pipeline);
    }

    @Override
    public Optional<Progress> progress() {
        return session.call("read the progress row", () -> {
            Optional<Long> oid = PostgresCatalog.findOid(session, ProgressTable.NAME);
            if (oid.isPresent() && !session.holds(MAY_USE_PROGRESS, oid.get())) {
                throw PenstockException.fixable(
                        ErrorCode.MISSING_GRANT,
                        "Cannot use %s on the target %s: another role made it."
                                .formatted(ProgressTable.NAME, session.endpoint()),
                        "GRANT USAGE, CREATE ON SCHEMA penstock TO %1$s; GRANT SELECT, INSERT, UPDATE, DELETE ON penstock.progress TO %1$s;"
                                .formatted(PostgresSql.quote(session.endpoint().user())));
            }
            return progress.read();
        });
    }

    @Override
    public void check(Scope scope, boolean firstStart, Findings findings) {
        findings.attempt(() -> session.run("inspect the tables", () -> {
            if (session.holds("SELECT pg_is_in_recovery()")) {
                findings.problem(
                        ErrorCode.SERVER_SETTING,
                        "Cannot write to %s: it is a standby. Point the target at the primary."
                                .formatted(session.endpoint()));
            }
            new TargetPlanner(session, pipeline, findings).plan(scope, firstStart);
            if (!Triggers.silence(session)) {
                List<Long> oids = new ArrayList<>();
                for (TablePlan table : scope.tables()) {
                    PostgresCatalog.findOid(session, table.name()).ifPresent(oids::add);
                }
                Triggers.requireNone(
                        session, oids.stream().mapToLong(Long::longValue).toArray());
            }
        }));
    }

    @Override
    public String databaseIdentity() {
        return session.call("identify the database", () -> PostgresCatalog.databaseIdentity(session));
    }

    @Override
    public List<String> remove() {
        return session.call("remove the progress row", () -> {
            session.execute("SET default_transaction_read_only = off");
            boolean existed = progress.delete();
            Staging.dropAll(session, pipeline);
            return existed ? List.of("Removed the progress row of %s from the target.".formatted(pipeline)) : List.of();
        });
    }

    @Override
    public void close() {
        session.close();
    }
}
