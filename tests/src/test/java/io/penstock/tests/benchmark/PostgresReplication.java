package io.penstock.tests.benchmark;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** Postgres's own logical replication with a row filter, which needs Postgres 15 or newer. */
final class PostgresReplication implements Replicator {
    static final String NAME = "postgres";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean reads(Source source, Variant variant) {
        return source == Source.POSTGRES
                && variant.suitsPeers()
                && variant != Variant.MYSQL_TARGET
                && variant != Variant.FAR_TARGET;
    }

    @Override
    public void prepare(Trial trial) throws SQLException {
        Workload workload = trial.workload();
        workload.logOldRows();
        trial.createTargetTable();
        workload.source()
                .execute("CREATE PUBLICATION peer FOR TABLE "
                        + workload.tables().stream()
                                .map(table -> "%s WHERE (%s)".formatted(table, workload.filter()))
                                .collect(joining(", ")));
        trial.target()
                .execute("CREATE SUBSCRIPTION peer CONNECTION '%s' PUBLICATION peer WITH (enabled = false)"
                        .formatted(workload.source().url()));
    }

    @Override
    public Running start(Trial trial) throws SQLException {
        trial.target().execute("ALTER SUBSCRIPTION peer ENABLE");
        return new Running() {
            @Override
            public void checkAlive() {
                // Postgres restarts a failed worker for ever; the phase's timeout ends that.
            }

            @Override
            public void stop() throws SQLException {
                trial.target().execute("ALTER SUBSCRIPTION peer DISABLE");
                try (Connection source = trial.workload().source().connect()) {
                    await("the subscription to let go of its slot")
                            .atMost(Duration.ofMinutes(1))
                            .until(() -> Database.queryLong(source, "SELECT count(*) FROM pg_stat_replication") == 0);
                }
            }

            @Override
            public void close() {
                // The workers end with their server.
            }
        };
    }

    @Override
    public boolean needsOldRows() {
        return true;
    }
}
