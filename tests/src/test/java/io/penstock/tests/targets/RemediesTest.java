package io.penstock.tests.targets;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Someone tampers with the target, and the test does what the refusal says. */
class RemediesTest extends TargetFixture {
    private static final Pattern RECOPY = Pattern.compile("`penstock run FILE --recopy (\\S+)`");

    @Test
    void aStrayRowOnPostgresIsDeletedOrCopiedAway() {
        strayRows(postgres());
    }

    @Test
    @Tag("long")
    void aStrayRowOnMysqlIsDeletedOrCopiedAway() {
        strayRows(mysql());
    }

    @Test
    void aStrayRowUnderOurOwnIndexOnPostgresIsCopiedAway() {
        strayRowUnderOurIndex(postgres());
    }

    @Test
    @Tag("long")
    void aStrayRowUnderOurOwnIndexOnMysqlIsCopiedAway() {
        strayRowUnderOurIndex(mysql());
    }

    @Test
    void aTableOnPostgresIsRenamedBackOrCopiedAlone() {
        missingTables(
                postgres(),
                "CREATE SCHEMA attic; ALTER TABLE users SET SCHEMA attic; ALTER TABLE attic.users RENAME TO \"Old users\"");
    }

    @Test
    @Tag("long")
    void aTableOnMysqlIsRenamedBackOrCopiedAlone() {
        missingTables(mysql(), "RENAME TABLE users TO `Old users`");
    }

    @Test
    void aChangedUrlOfPostgresIsPointedBack() {
        changedUrl(postgres(), postgres());
    }

    @Test
    @Tag("long")
    void aChangedUrlOfMysqlIsPointedBack() {
        changedUrl(mysql(), mysql());
    }

    private void strayRows(TestDatabase to) {
        to.execute("CREATE TABLE users (id integer PRIMARY KEY, n integer, CONSTRAINT one_n UNIQUE (n))");
        open(to);

        collideAt(10);
        target.execute("DELETE FROM users WHERE id = 110");
        sync.start().catchUp();
        assertEqual();

        recopyAsAdvised(collideAt(20));
    }

    private PenstockException collideAt(int n) {
        target.execute("INSERT INTO users VALUES (%d, %d)".formatted(100 + n, n));
        source.execute("INSERT INTO users VALUES (%1$d, %1$d)".formatted(n));
        PenstockException refusal = sync.assertRefuses(ErrorCode.TARGET_REJECTED);
        assertThat(refusal.getMessage())
                .containsSubsequence("delete that row", "--recopy")
                .doesNotContain("types");
        assertThat(refusal.fix()).as("a fix that drops the constraint").isNull();
        return refusal;
    }

    private void strayRowUnderOurIndex(TestDatabase to) {
        open(to);
        target.execute("INSERT INTO users VALUES (110, 10)");
        source.execute("INSERT INTO users VALUES (10, 10)");

        sync.await("the index is given up", () -> !sync.retries().isEmpty())
                .catchUp()
                .stop();

        assertThat(sync.retries().get(0).code()).isEqualTo(ErrorCode.CONSTRAINT_LIFTED);
        recopyAsAdvised(sync.retries().get(0));
        awaitIndex();
    }

    private void missingTables(TestDatabase to, String rename) {
        open(to);

        target.execute(rename);
        source.execute("INSERT INTO users VALUES (10, 10)");
        PenstockException running = sync.assertRefuses(ErrorCode.TARGET_DIVERGED, "Old users");
        assertThat(running.getMessage()).containsSubsequence("has been renamed to", "Rename it back", "--recopy");
        String fix = requireNonNull(running.fix());
        assertThat(sync.start().assertRefuses(ErrorCode.TARGET_DIVERGED).fix()).isEqualTo(fix);
        long copied = copiedRows();
        target.execute(fix);
        sync.start().catchUp();
        assertEqual();
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);

        target.execute("ALTER TABLE users RENAME TO archived");
        recopyAsAdvised(sync.assertRefuses(ErrorCode.TARGET_DIVERGED, "archived"));
        assertThat(target.query("SELECT id FROM archived")).hasSize(4);

        target.execute("DROP TABLE archived");
        target.execute("DROP TABLE users");
        source.execute("INSERT INTO users VALUES (20, 20)");
        PenstockException dropped = sync.assertRefuses(ErrorCode.TARGET_DIVERGED, "users has been dropped or renamed");
        assertThat(dropped.getMessage()).containsSubsequence("rename it back", "--recopy");
        assertThat(dropped.fix()).isNull();
        recopyAsAdvised(dropped);
        awaitIndex();
    }

    private void changedUrl(TestDatabase to, TestDatabase other) {
        try {
            open(to);
            sync.stop().urls(source.url(), other.url());
            source.execute("INSERT INTO users VALUES (10, 10)");

            Cli.Result run = Cli.runHere("run", sync.file(), "--state-dir", sync.stateDirectory(), "--until-caught-up");

            assertThat(run.output()).containsSubsequence("TARGET_DIVERGED", "point it back", "To start over");
            assertThat(run.output()).doesNotContain("dropped or renamed");
            sync.urls(source.url(), target.url()).start().catchUp();
            assertEqual();
        } finally {
            other.release();
        }
    }

    private void recopyAsAdvised(PenstockException refusal) {
        Matcher command = RECOPY.matcher(refusal.sentence());
        assertThat(command.find()).as(refusal.sentence()).isTrue();
        long copied = copiedRows();
        sync.startRecopying(command.group(1)).catchUp();
        assertEqual();
        assertThat(sync.progress().copiedRows() - copied)
                .as("the rows of that table alone")
                .isEqualTo(source.query("SELECT id FROM users").size());
    }

    /** The engines print whole rows differently, so the numbers are compared. */
    private void assertEqual() {
        for (String sql : List.of("SELECT concat(id, ' ', n) FROM users ORDER BY id", "SELECT id FROM others")) {
            assertThat(target.query(sql)).isEqualTo(source.query(sql));
        }
    }

    private void awaitIndex() {
        sync.await(
                "the index is built again",
                () -> SchemaDump.of(target).stream().anyMatch(line -> line.contains("by_n")));
    }

    private long copiedRows() {
        return Long.parseLong(target.query("SELECT copied_rows FROM "
                        + (target instanceof PostgresDatabase ? "penstock.progress" : "penstock_progress"))
                .get(0));
    }

    private void open(TestDatabase to) {
        between(PostgresDatabase.source(Servers.sharedPostgres()), to);
        source.execute("""
                CREATE TABLE users (id integer PRIMARY KEY, n integer); CREATE UNIQUE INDEX by_n ON users (n);
                CREATE TABLE others (id integer PRIMARY KEY);
                INSERT INTO users VALUES (1, 1), (2, 2), (3, 3); INSERT INTO others VALUES (1)
                """);
        sync.wholeTable("users").wholeTable("others").start().catchUp();
        sync.await("the index is built", () -> building().isDone());
    }

    private static TestDatabase postgres() {
        return PostgresDatabase.target(Servers.sharedPostgres());
    }

    private static TestDatabase mysql() {
        return MysqlDatabase.target(Servers.sharedMysql());
    }
}
