package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.tests.servers.PgBouncer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real PgBouncer in transaction mode, which the application's own sessions share with us. */
class PoolerTest extends TargetFixture {
    private static final int POOL_SIZE = 3;
    private static final String FAMILY = """
            CREATE TABLE parents (id integer PRIMARY KEY, name text UNIQUE, span interval, tags text[]);
            CREATE TABLE children (id integer PRIMARY KEY, parent integer REFERENCES parents ON DELETE CASCADE);
            """;
    // PgBouncer itself can leave any client's plain name to one that gave none. A writer's name must never stay, since
    // a fence ends the sessions that have it.
    private static final String LEFT_BEHIND = """
            SELECT name FROM pg_settings WHERE source = 'session' AND name !~ '^(TimeZone|DateStyle|application_name)$'
            UNION ALL SELECT 'application_name' WHERE current_setting('application_name') ~ 'penstock .'
            UNION ALL SELECT statement FROM pg_prepared_statements WHERE statement !~ 'pg_prepared_statements|^BEGIN'
            UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
            """;
    private static final PgBouncer POOLER = new PgBouncer(Servers.sharedPostgres(), POOL_SIZE);

    @AfterAll
    static void stopPooler() {
        POOLER.close();
    }

    @BeforeEach
    void createFamily() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        source.execute(FAMILY + """
                CREATE TABLE notes (id integer PRIMARY KEY, body text, score integer);
                CREATE INDEX by_score ON notes (score); CREATE INDEX by_body ON notes (body) WHERE body <> 'a\\b';
                INSERT INTO parents SELECT n, n, '-1 day +2 hours', '{NULL}' FROM generate_series(1, 20) AS n;
                INSERT INTO children SELECT n, n FROM generate_series(1, 20) AS n; INSERT INTO notes VALUES (1, 'a', 1);
                """);
        target.execute(FAMILY);
        sync.wholeTable("parents").wholeTable("children").wholeTable("notes");
    }

    @Test
    void aPooledTargetKeepsItsChildrenAndTheApplicationItsSettings() throws SQLException {
        assertNothingLeftBehind(target);
        sync.urls(source.url(), pooled(target));
        check();
        sync.start().catchUp();
        for (int round = 0; round < 8; round++) {
            source.execute("UPDATE parents SET name = name || '+'");
            sync.await(
                    "the update arrives", () -> sync.difference("parents", "*").isEmpty());
        }
        source.execute("ALTER TABLE notes ADD more integer; UPDATE notes SET more = 1");
        sync.catchUp().await("the indexes are built", () -> building().pending().isEmpty());

        sync.assertTargetEqualsSource();
        String indexes = "SELECT indexdef FROM pg_indexes WHERE tablename = 'notes' ORDER BY 1";
        assertThat(target.query(indexes)).isEqualTo(source.query(indexes));
        Verify.assertEqual(sync);
        assertNothingLeftBehind(target);
        assertThat(sync.retries()).isEmpty();
    }

    @Test
    @Tag("long")
    void everyCommandWorksOnAPooledTarget() throws SQLException {
        PostgresDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());
        PostgresDatabase scratch = PostgresDatabase.target(Servers.sharedPostgres());
        target.execute("INSERT INTO parents (id) VALUES (99)");
        sync.urls(source.url(), pooled(target))
                .backup(Map.of())
                .startReplacing()
                .catchUp();
        source.execute("ALTER TABLE notes ADD more float8 DEFAULT random(); ALTER TABLE parents ALTER id TYPE bigint");
        sync.await("both are copied again", () -> target.columns("notes").contains("more"))
                .catchUp();

        assertThat(Status.of(sync, "1h").exitCode()).isZero();
        target.execute("DELETE FROM notes");
        assertThat(Verify.run("verify", sync, "--repair").output()).contains("missing");
        Verify.assertEqual(sync);
        sync.savepoint();
        succeed("restore", sync.backupPath(), "--target", pooled(restored));
        succeed("drill", sync.file(), "--target", pooled(scratch));
        target.execute("ALTER TABLE notes ALTER more SET DEFAULT random()");
        succeed("cutover", sync.file(), "--quiet-for", "100ms");
        Wait.until("the job ends", sync::hasEnded);
        succeed("remove", sync.file());

        TableContents.assertHeldBy(target, sync.contents());
        TableContents.assertHeldBy(restored, sync.contents());
        assertThat(target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'penstock'"))
                .noneMatch(name -> name.startsWith("heartbeat"));
        for (TestDatabase database : List.of(target, restored, scratch)) {
            assertNothingLeftBehind(database);
        }
    }

    @Test
    @Tag("long")
    void aJobBehindAPoolerIsSeenUntilItIsKilled() {
        sync.urls(source.url(), pooled(target));
        try (Cli job = Cli.start("run", sync.file());
                TargetAudit audit =
                        sync.pipeline().scopes().get(0).targetEngine().openAudit()) {
            job.awaitWhileRunning(
                    "it is live",
                    () -> audit.progress()
                            .filter(now -> now.phase() == Phase.LIVE)
                            .isPresent());
            String lineage = audit.progress().orElseThrow().lineage();

            assertThat(IntStream.range(0, 200)).allMatch(any -> audit.hasWriter(lineage));
            assertThat(audit.hasWriter("another")).isFalse();
            job.kill();
            Wait.until("it is missed", () -> !audit.hasWriter(lineage));
        }
    }

    @Test
    void aPooledSourceIsRefusedBeforeAnythingIsSet() throws SQLException {
        sync.urls(pooled(source), target.url());

        assertThat(Cli.runHere("check", sync.file()).output()).contains("SERVER_SETTING", "connection pooler");
        for (String command : List.of("status", "verify", "cutover", "remove")) {
            assertThat(Cli.runHere(command, sync.file()).output()).as(command).contains("connection pooler");
        }
        assertThat(Cli.runHere("init", pooled(source)).output()).contains("connection pooler");
        sync.start().assertRefuses(ErrorCode.SERVER_SETTING, "connection pooler", "pool_mode=session");
        assertNothingLeftBehind(source);
    }

    private static String pooled(TestDatabase database) {
        return POOLER.url(((PostgresDatabase) database).name());
    }

    private static void succeed(Object... arguments) {
        Cli.Result result = Cli.runHere(arguments);
        assertThat(result.exitCode()).as(result.output()).isZero();
    }

    /** Holds all of the pool's connections at once, and so looks at each. */
    private static void assertNothingLeftBehind(TestDatabase database) throws SQLException {
        List<Connection> clients = new ArrayList<>();
        try {
            while (clients.size() < POOL_SIZE) {
                Connection client = POOLER.connect(((PostgresDatabase) database).name());
                clients.add(client);
                client.setAutoCommit(false);
                assertThat(Sql.query(client, LEFT_BEHIND)).isEmpty();
            }
            for (Connection client : clients) {
                client.commit();
            }
        } finally {
            clients.forEach(Sql::close);
        }
    }
}
