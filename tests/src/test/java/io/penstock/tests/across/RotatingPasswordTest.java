package io.penstock.tests.across;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both servers take only their newest password, which a command prints. It notes each time that it is run. */
class RotatingPasswordTest {
    private final String user = "u" + UUID.randomUUID().toString().substring(0, 8);
    private final PostgresDatabase postgres = PostgresDatabase.source(Servers.sharedPostgres());
    private final MysqlDatabase mysql = MysqlDatabase.source(Servers.sharedMysql());
    private Sync sync;

    @TempDir
    Path folder;

    @BeforeEach
    void createAccounts() throws IOException {
        postgres.execute("CREATE ROLE %s LOGIN SUPERUSER".formatted(user));
        mysql.inOwnSession("CREATE USER " + user, "GRANT ALL ON *.* TO " + user);
        expect("first");
        issue("first");
    }

    @AfterEach
    void release() {
        sync.close();
        postgres.release();
        mysql.release();
    }

    @Test
    void fromPostgres() throws IOException {
        outlivesRotations(postgres, mysql);
    }

    @Test
    @Tag("long")
    void fromMysql() throws IOException {
        outlivesRotations(mysql, postgres);
    }

    @Test
    @Tag("long")
    void twoHundredTablesRunTheCommandAFewTimes() throws IOException {
        connect(postgres, mysql);
        for (int table = 0; table < 200; table++) {
            postgres.execute(
                    "CREATE TABLE t%1$d (id integer PRIMARY KEY); INSERT INTO t%1$d VALUES (1)".formatted(table));
            sync.wholeTable("t" + table);
        }

        sync.parallelism(2).start().catchUp();

        assertThat(mysql.query("SELECT id FROM t199")).containsExactly("1");
        assertThat(Files.readAllLines(folder.resolve("runs"))).hasSizeLessThan(40);
    }

    @Test
    void aTokenThatNeverWorkedIsRefusedAndNotPrinted() throws IOException {
        connect(postgres, mysql);
        issue("s3cret");

        Cli.Result check = Cli.runHere("check", sync.wholeTable("orders").file());

        assertThat(check.lastLine()).startsWith("LOGIN_FAILED: ").doesNotContain("s3cret");
        assertThat(Files.readAllLines(folder.resolve("runs"))).hasSize(2);
    }

    private void outlivesRotations(TestDatabase source, TestDatabase target) throws IOException {
        connect(source, target);
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8)); INSERT INTO orders VALUES (1, 'EU')");
        sync.table("orders", "lower(r) = 'eu'").start().catchUp();

        // The token that was printed a moment ago has expired, and the very next login must get another.
        expect("second");
        issue("second");
        assertThat(Cli.runHere("check", sync.file()).exitCode()).isZero();

        // The servers change first, and the command follows only later.
        expect("third");
        dropConnections();
        source.execute("INSERT INTO orders VALUES (2, 'Eu'), (3, 'US')");
        sync.await(
                "it is turned down",
                () -> sync.retries().stream()
                        .anyMatch(failure -> failure.getMessage().contains("may be rotating")));
        issue("third");

        sync.catchUp();
        assertThat(target.query("SELECT id FROM orders ORDER BY id")).containsExactly("1", "2");
    }

    private void connect(TestDatabase source, TestDatabase target) {
        String command = "echo >> '%1$s/runs'; cat '%1$s/token'".formatted(folder);
        sync = new Sync(source, target)
                .urls(asUser(source), asUser(target))
                .onSource("password-command", command)
                .onTarget("password-command", command);
    }

    private String asUser(TestDatabase database) {
        return database.url().replaceFirst("//.*@", "//" + user + "@");
    }

    private void expect(String password) {
        postgres.execute("ALTER ROLE %s PASSWORD '%s'".formatted(user, password));
        mysql.execute("ALTER USER %s IDENTIFIED BY '%s'".formatted(user, password));
    }

    private void issue(String password) throws IOException {
        Files.move(
                Files.writeString(folder.resolve("next"), password + "\n"),
                folder.resolve("token"),
                StandardCopyOption.ATOMIC_MOVE);
    }

    private void dropConnections() {
        postgres.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '%s'".formatted(user));
        mysql.execute(mysql
                .query("SELECT id FROM information_schema.processlist WHERE user = '%s' AND command LIKE 'Binlog%%'"
                        .formatted(user))
                .stream()
                .map(id -> "KILL " + id)
                .findFirst()
                .orElse("DO 0"));
    }
}
