package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Someone else truncates a target's table, or drops it and makes it again. */
class EmptiedTargetTest extends TargetFixture {
    private static final String COLUMNS = "(id integer PRIMARY KEY, n integer)";
    private static final List<String> TABLES = List.of("emptied", "remade", "kept");

    private String writerUrl;

    @Test
    void onPostgresItIsCopiedAgainAndAVacuumedOneIsNot() {
        toPostgres();
        target.execute("""
                CREATE TABLE emptied %s PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF emptied FOR VALUES FROM (0) TO (3); CREATE TABLE high PARTITION OF emptied FOR VALUES FROM (3) TO (99);
                CREATE TABLE kept %1$s PARTITION BY RANGE (id); CREATE TABLE early PARTITION OF kept FOR VALUES FROM (0) TO (99)
                """.formatted(COLUMNS));
        sync.start().catchUp();

        target.execute("VACUUM FULL kept");
        target.execute("CREATE TABLE late PARTITION OF kept FOR VALUES FROM (99) TO (999)");
        loseRows("low");
        awaitEqual();
        assertThat(copyOf("kept")).isZero();
    }

    @Test
    @Tag("long")
    void onMysqlATruncateIsNoticedWithoutProcessAlsoIfAWriteFollows() {
        toMysql(Servers.sharedMysql(), false);
        sync.start().catchUp();

        target.execute("TRUNCATE emptied");
        source.execute("INSERT INTO emptied VALUES (50, 0); DELETE FROM kept");
        awaitEqual();
        assertThat(copyOf("kept")).isZero();
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"postgres", "mysql", "mysql without PROCESS", "mariadb", "mariadb without PROCESS"})
    void itIsCopiedAgainWhileRunningAndAtAStartAndOurOwnDdlIsNoLoss(String kind) {
        to(kind);
        source.execute("CREATE INDEX by_n ON kept (n); ALTER TABLE kept ALTER n SET NOT NULL");
        sync.start()
                .catchUp()
                .await("the index is built", () -> building().pending().isEmpty());
        source.execute(
                "ALTER TABLE kept ADD more integer, ALTER n DROP NOT NULL; INSERT INTO kept VALUES (9, NULL, 1)");
        awaitEqual();
        assertThat(sync.retries()).isEmpty();

        target.execute("TRUNCATE emptied");
        awaitEqual();
        sync.stop();
        loseRows("emptied");
        // Such a table is not empty, and yet lacks our rows.
        target.execute("INSERT INTO remade VALUES (77, 0)");
        assertThat(check()).contains("emptied again, because the target's table was emptied");
        sync.start().catchUp();
        assertThat(isEqual()).isTrue();
        assertThat(copyOf("kept")).isZero();

        target.execute("DROP TABLE kept");
        sync.assertRefuses(ErrorCode.TARGET_DIVERGED, "kept has been dropped");
        assertThat(stored().phase()).isNotEqualTo(Phase.LIVE);
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"postgres", "mysql", "mysql without PROCESS"})
    void aFollowerOfABackupThatStandsStillCopiesItAgain(String kind) {
        to(kind);
        sync.withoutTarget().backup(Map.of()).start().catchUp().stop();
        for (String table : TABLES) {
            target.execute("CREATE TABLE %s %s".formatted(table, COLUMNS));
        }

        try (Cli follower = Cli.start("restore", sync.backupPath(), "--target", writerUrl, "--follow")) {
            follower.awaitWhileRunning("it has the rows", this::isEqual);
            loseRows("emptied");
            follower.awaitWhileRunning("it has them again", this::isEqual);
        }
    }

    @Test
    @Tag("long")
    void ofTwoScopesOnlyTheOneWhoseTableWasEmptiedCopiesItAgain() {
        toPostgres();
        TestDatabase other = PostgresDatabase.target(Servers.sharedPostgres());
        Path file = Folders.write(sync.file(), """
                name: %s
                source: {url: "%s"}
                scopes:
                  one: {tables: {"*": }, target: {url: "%s"}}
                  two: {tables: {"*": }, target: {url: "%s"}}
                """.formatted(sync.name(), source.url(), target.url(), other.url()));
        String copied = "SELECT copied_rows FROM penstock.progress";
        try (Cli run = Cli.start("run", file)) {
            run.awaitWhileRunning("it is live", () -> run.output().contains("live: "));
            loseRows("emptied");
            run.awaitWhileRunning("the rows are back", this::isEqual);
            assertThat(other.number(copied)).isEqualTo(15);
        } finally {
            other.release();
        }
    }

    private void to(String kind) {
        if (kind.equals("postgres")) {
            toPostgres();
        } else {
            toMysql(
                    kind.startsWith("mysql") ? Servers.sharedMysql() : Servers.sharedMariaDb(),
                    !kind.endsWith("PROCESS"));
        }
    }

    private void toPostgres() {
        fill(PostgresDatabase.target(Servers.sharedPostgres()));
        writerUrl = target.url();
    }

    private void toMysql(MysqlServer server, boolean seesIds) {
        MysqlDatabase database = MysqlDatabase.target(server);
        fill(database);
        String user = "writer_" + database.name();
        target.execute("CREATE USER %1$s IDENTIFIED BY 'secret'; GRANT ALL ON %2$s.* TO %1$s"
                .formatted(user, database.name()));
        writerUrl = seesIds ? target.url() : server.url(database.name(), user, "secret");
        sync.urls(source.url(), writerUrl);
    }

    private void fill(TestDatabase to) {
        between(PostgresDatabase.source(Servers.sharedPostgres()), to);
        for (String table : TABLES) {
            source.execute("CREATE TABLE %1$s %2$s; INSERT INTO %1$s SELECT n, n FROM generate_series(1, 5) AS n"
                    .formatted(table, COLUMNS));
            sync.wholeTable(table);
        }
    }

    /** The table is never missing, which would stop the job instead. */
    private void loseRows(String truncated) {
        target.execute(
                target instanceof PostgresDatabase
                        ? "TRUNCATE %s; DROP TABLE remade; CREATE TABLE remade %s".formatted(truncated, COLUMNS)
                        : "CREATE TABLE fresh %s; RENAME TABLE remade TO former, fresh TO remade; DROP TABLE former; TRUNCATE %s"
                                .formatted(COLUMNS, truncated));
    }

    private void awaitEqual() {
        sync.await("the target has its rows", this::isEqual).catchUp();
    }

    private boolean isEqual() {
        return TABLES.stream().allMatch(table -> {
            String ids = "SELECT id FROM %s ORDER BY id".formatted(table);
            return target.query(ids).equals(source.query(ids));
        });
    }

    private long copyOf(String table) {
        return ScopeDefinition.parse(stored().definition())
                .recordOf("public." + table)
                .orElseThrow()
                .copy();
    }

    private Progress stored() {
        try (ProgressReader reader = sync.pipeline().scopes().get(0).openProgress()) {
            return reader.progress().orElseThrow();
        }
    }
}
