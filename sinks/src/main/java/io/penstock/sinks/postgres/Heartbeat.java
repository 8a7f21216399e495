package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows that a writer behind a pooler is there, by keeping a row's time current. To hold a server's connection for that instead would
 * take one from the pool for good, and keep the pooler from pausing.
 */
final class Heartbeat implements TargetDatabase.Presence {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final String PREFIX = "heartbeat_";
    private static final Duration INTERVAL = Duration.ofMillis(500);
    /** An older beat may be the last of a writer that was killed, so the next is waited for. */
    private static final Duration RECENT = Duration.ofSeconds(1);
    /** A beat can wait its turn in a busy pool. */
    private static final Duration EXPIRY = Duration.ofSeconds(10);

    // Writers start side by side, and would race to create the table. Other roles ask whether a job is running too.
    private static final String CREATE = """
            SELECT pg_advisory_xact_lock(%2$d);
            CREATE UNLOGGED TABLE IF NOT EXISTS %1$s (writer text PRIMARY KEY, lineage text NOT NULL, beat timestamptz NOT NULL);
            GRANT SELECT ON %1$s TO PUBLIC
            """;
    private static final String BEAT =
            "INSERT INTO %s VALUES (?, ?, clock_timestamp()) ON CONFLICT (writer) DO UPDATE SET beat = excluded.beat";
    private static final String AGE_MILLIS = "1000 * extract(epoch FROM clock_timestamp() - beat)";

    private final Endpoint endpoint;
    private final String table;
    private final String lineage;
    private final String writer = UUID.randomUUID().toString();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "penstock-heartbeat");

    private Heartbeat(TargetSettings settings, String lineage) {
        this.endpoint = settings.endpoint();
        this.table = PostgresSql.quote(tableOf(settings.pipeline()));
        this.lineage = lineage;
    }

    /** The first beat is on the writer's own session, which must be under autocommit. */
    static Heartbeat start(Session session, TargetSettings settings, String lineage) throws SQLException {
        Heartbeat heartbeat = new Heartbeat(settings, lineage);
        TableName name = tableOf(settings.pipeline());
        if (PostgresCatalog.findOid(session, name).isEmpty()) {
            session.execute(CREATE.formatted(heartbeat.table, name.id()));
        }
        session.update("DELETE FROM %s WHERE %s > ?".formatted(heartbeat.table, AGE_MILLIS), EXPIRY.toMillis());
        heartbeat.beat(session);
        heartbeat.thread.setDaemon(true);
        heartbeat.thread.start();
        return heartbeat;
    }

    /** Returns whether a writer of the lineage is beating, in whichever pipeline has it. */
    static boolean isHeard(Session session, String lineage) throws SQLException {
        for (String name : session.texts(
                "SELECT tablename FROM pg_tables WHERE schemaname = ? AND starts_with(tablename, ?)",
                PostgresTable.OWN_SCHEMA,
                PREFIX)) {
            if (isHeard(session, new TableName(PostgresTable.OWN_SCHEMA, name), lineage)) {
                return true;
            }
        }
        return false;
    }

    static void drop(Session session, String pipeline) throws SQLException {
        if (PostgresCatalog.findOid(session, tableOf(pipeline)).isPresent()) {
            session.execute("DROP TABLE " + PostgresSql.quote(tableOf(pipeline)));
        }
    }

    /** Waits for the row to go, so that a command which follows a stop finds no job. */
    @Override
    public void close() {
        closed.countDown();
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(RECENT.toMillis());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean isHeard(Session session, TableName table, String lineage) throws SQLException {
        String youngest =
                "SELECT %s FROM %s WHERE lineage = ? ORDER BY 1".formatted(AGE_MILLIS, PostgresSql.quote(table));
        Deadline deadline = Deadline.after(EXPIRY);
        long ageMillis;
        do {
            ageMillis =
                    session.queryFirst(youngest, row -> row.getLong(1), lineage).orElse(Long.MAX_VALUE);
        } while (ageMillis > RECENT.toMillis() && ageMillis < EXPIRY.toMillis() && deadline.pause());
        return ageMillis < EXPIRY.toMillis();
    }

    private static TableName tableOf(String pipeline) {
        return new TableName(PostgresTable.OWN_SCHEMA, PREFIX + Digest.hex(List.of(pipeline)));
    }

    private void run() {
        try {
            do {
                beatUntilClosed();
            } while (closed.getCount() > 0);
        } catch (InterruptedException e) {
            LOG.debug("Stopped the heartbeat", e);
        }
    }

    private void beatUntilClosed() throws InterruptedException {
        try (Session session = PostgresConnector.readWrite(endpoint)) {
            while (!awaitClose()) {
                beat(session);
            }
            session.update("DELETE FROM %s WHERE writer = ?".formatted(table), writer);
        } catch (SQLException | PenstockException e) {
            LOG.debug("Cannot show that the job is running", e);
            awaitClose();
        }
    }

    private boolean awaitClose() throws InterruptedException {
        return closed.await(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void beat(Session session) throws SQLException {
        session.update(BEAT.formatted(table), writer, lineage);
    }
}
