package io.penstock.tests.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.penstock.job.guard.Consent;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.scope.Scope;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Ordinary commands, aimed at the wrong database. One pipeline serves them all, since each must leave everything as it was. */
abstract class WrongDatabaseSuite {
    private static final String TABLE = "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8))";

    private final List<TestDatabase> databases = new ArrayList<>();
    private TestDatabase source;
    private TestDatabase target;
    private Sync sync;

    protected abstract Engine engine();

    /** The URL of an account that may write there, and that is not the job's. */
    protected String asAnotherAccount(TestDatabase database) {
        return database.url();
    }

    @BeforeEach
    void createPipeline() {
        source = withRows(engine().newSource(), 0);
        target = own(engine().newTarget());
        source.execute("INSERT INTO orders VALUES (1, 'EU'), (2, 'US'), (3, 'EU')");
        sync = new Sync(source, target).table("orders", "r = 'EU'");
    }

    @AfterEach
    void release() {
        sync.close();
        databases.forEach(TestDatabase::release);
    }

    @TestFactory
    List<DynamicTest> noCommandDestroysWhatItWasNotMeantFor(@TempDir Path folder) {
        sync.backup(Map.of())
                .start()
                .catchUp()
                .await("the first window", () -> Files.exists(Backups.manifestFile(sync.backupPath(), 0)));
        List<String> production = rowsOf(source);

        return List.of(
                dynamicTest("a running job's target", () -> assertRunningJobIsLeftAlone(folder)),
                dynamicTest("the job stops", sync::stop),
                dynamicTest("a backup's source", this::assertRestoreSparesItsSource),
                dynamicTest("swapped URLs", () -> assertSwappedUrlsAreRefused(folder)),
                dynamicTest("a repair from another source", () -> assertRepairNeedsTheRightSource(folder)),
                dynamicTest("another's state", () -> assertOthersStateIsKept(folder)),
                dynamicTest("an edited name", () -> assertEditedNameRemovesNothing(folder)),
                dynamicTest(
                        "the source is as it was",
                        () -> assertThat(rowsOf(source)).isEqualTo(production)),
                dynamicTest("someone else's rows", this::assertRestoreAsksBeforeItDeletes),
                dynamicTest("a target that is cut over", this::assertCutoverHolds));
    }

    @Test
    @Tag("long")
    void aStartFromASavepointReplacesOnlyTheRowsOfANewTable() {
        sync.start().catchUp().stop();
        Path savepoint =
                new StateDirectory(sync.stateDirectory()).newestSnapshot().orElseThrow();
        List.of(source, target).forEach(database -> database.execute(TABLE.replace("orders", "notes")));
        target.execute("INSERT INTO notes VALUES (1, 'own'); INSERT INTO orders VALUES (9, 'own')");
        sync.wholeTable("notes");

        assertRefused("TARGET_NOT_EMPTY", "run", sync.file(), "--from-savepoint", savepoint)
                .contains("--replace");
        succeed("run", sync.file(), "--from-savepoint", savepoint, "--replace", "--until-caught-up");

        assertThat(target.query("SELECT id FROM notes")).isEmpty();
        assertThat(target.query("SELECT id FROM orders")).containsExactlyInAnyOrder("1", "3", "9");
    }

    @Test
    void rowsThatAreThereAreCountedAndManyNeedForce() {
        target.execute(TABLE + "; INSERT INTO orders SELECT n, 'own' FROM " + engine().series(1000));
        assertRefused("TARGET_NOT_EMPTY", "check", sync.file())
                .contains("--replace", "1,000 rows")
                .doesNotContain("--force");
        assertThat(succeed("check", sync.file(), "--replace")).containsPattern("delete 1,000 rows of .*orders");

        target.execute("INSERT INTO orders VALUES (1001, 'own')");
        assertRefused("TARGET_NOT_EMPTY", "run", sync.file()).contains("--replace --force", "1,001 rows");
        assertRefused("NEEDS_CONSENT", "check", sync.file(), "--replace").contains("1,001 rows", "--force");
        assertRefused("NEEDS_CONSENT", "run", sync.file(), "--replace");
        assertRefused("NEEDS_CONSENT", "run", "--recopy", sync.file(), "--replace");
        assertRefused("BAD_COMMAND", "run", sync.file(), "--force");
        assertThat(target.number("SELECT count(*) FROM orders")).isEqualTo(1001);

        sync.start(new StartOptions(Consent.FORCE, false, false, List.of()))
                .catchUp()
                .assertTargetEqualsSource();
    }

    private void assertRestoreSparesItsSource() {
        for (String url : List.of(source.url(), source.url().replace("127.0.0.1", "localhost"))) {
            assertRefused("TARGET_IS_SOURCE", "restore", sync.backupPath(), "--target", url, "--replace");
        }
        assertRefused(
                "TARGET_IS_SOURCE", "restore", sync.backupPath(), "--target", source.url(), "--replace", "--force");
        assertRefused("TARGET_IS_SOURCE", "restore", sync.backupPath(), "--target", source.url())
                .doesNotContain("--replace");
    }

    private void assertRunningJobIsLeftAlone(Path folder) {
        Path elsewhere = folder.resolve("elsewhere");
        assertRefused("NAME_IN_USE", "restore", sync.backupPath(), "--target", asAnotherAccount(target), "--replace");
        assertRefused("ALREADY_RUNNING", "remove", sync.file(), "--state-dir", elsewhere);
        source.execute("UPDATE orders SET r = 'EU' WHERE id = 2");
        source.execute("UPDATE orders SET r = 'US' WHERE id = 2");
        sync.catchUp().assertTargetEqualsSource();
    }

    private void assertSwappedUrlsAreRefused(Path folder) {
        for (String name : List.of(sync.name(), "swapped")) {
            Path file = file(folder, name, target, source);
            assertRefused("TARGET_IS_SOURCE", "run", file).contains("swapped").doesNotContain("--replace");
            assertRefused("TARGET_IS_SOURCE", "check", file, "--replace");
            assertRefused("TARGET_IS_SOURCE", "run", file, "--replace", "--force");
        }
    }

    /** Only a server of another engine is another source to every engine. */
    private void assertRepairNeedsTheRightSource(Path folder) {
        TestDatabase other = withRows(
                source instanceof PostgresDatabase
                        ? engine().newSource()
                        : PostgresDatabase.source(Servers.sharedPostgres()),
                5);
        assertRefused("TARGET_DIVERGED", "verify", file(folder, sync.name(), other, target), "--repair")
                .contains("not read from");
    }

    private void assertOthersStateIsKept(Path folder) throws IOException {
        TestDatabase otherSource = withRows(engine().newSource(), 0);
        TestDatabase otherTarget = own(engine().newTarget());
        Path state = sync.stateDirectory();
        assertRefused("BAD_COMMAND", "remove", sync.file(), "--state-dir", folder.resolve("mistyped"));
        assertRefused("NAME_IN_USE", "remove", file(folder, "other", otherSource, otherTarget), "--state-dir", state)
                .contains(sync.name());
        assertRefused(
                "NAME_IN_USE", "remove", file(folder, sync.name(), otherSource, otherTarget), "--state-dir", state);

        // The first release did not note whose a directory is.
        Files.delete(state.resolve("pipeline"));
        Path other = file(folder, "other", otherSource, otherTarget);
        assertRefused("NAME_IN_USE", "remove", other, "--state-dir", state);
        assertRefused("NAME_IN_USE", "run", other, "--recopy", "--state-dir", state);
        assertThat(new StateDirectory(state).newestSnapshot()).isPresent();
    }

    private void assertEditedNameRemovesNothing(Path folder) {
        String output = succeed("remove", file(folder, "renamed", source, target));
        assertThat(output)
                .contains("nothing has the name renamed", "progress row of " + sync.name())
                .doesNotContain("is removed");
        if (source instanceof PostgresDatabase) {
            assertThat(output).contains("the slot penstock_" + sync.name().replace('-', '_') + " ");
        }
    }

    /** The scratch database is on the source's own server, and must not be taken for the source. */
    private void assertRestoreAsksBeforeItDeletes() {
        TestDatabase scratch = withRows(engine().newTarget(), 1001);
        assertRefused("NEEDS_CONSENT", "restore", sync.backupPath(), "--target", scratch.url(), "--replace")
                .contains("1,001 rows");
        scratch.execute("DELETE FROM orders WHERE id > 7");
        assertRefused("TARGET_NOT_EMPTY", "restore", sync.backupPath(), "--target", scratch.url())
                .contains("--replace", "7 rows");
        new Restore(sync.backupPath(), scratch).replacing().run();
        sync.assertEqualsSource(scratch);

        // The rows of a restore are Penstock's own, until someone else writes to their table.
        assertRefused("TARGET_NOT_EMPTY", "restore", sync.backupPath(), "--target", scratch.url())
                .endsWith("deletes 2 rows there.");
        scratch.execute("UPDATE orders SET r = 'own' WHERE id = 1");
        assertRefused("TARGET_NOT_EMPTY", "restore", sync.backupPath(), "--target", scratch.url())
                .contains("no record of writing any of them");
    }

    private void assertCutoverHolds() throws SQLException {
        sync.start().catchUp();
        try (Connection open = source.connect()) {
            Sql.execute(open, "BEGIN; INSERT INTO orders VALUES (8, 'EU')");
            assertRefused("STILL_WRITING", "cutover", sync.file(), "--quiet-for", "100ms", "--timeout", "3s")
                    .contains("still open");
            Sql.execute(open, "COMMIT");
        }
        succeed("cutover", sync.file(), "--quiet-for", "100ms");
        Wait.until("the run ends", sync::hasEnded);
        target.execute("INSERT INTO orders VALUES (9, 'EU')");
        source.execute("DELETE FROM orders WHERE id = 1");
        List<String> production = rowsOf(target);

        assertThat(succeed("status", sync.file())).contains("has been cut over");
        assertRefused("CUT_OVER", "run", sync.file()).contains("--turn-back");
        assertRefused("CUT_OVER", "run", sync.file(), "--recopy");
        assertRefused("CUT_OVER", "run", sync.file(), "--from-backup", "--replace", "--force");
        assertRefused("CUT_OVER", "restore", sync.backupPath(), "--target", target.url(), "--replace", "--force");
        assertJobsRefuseByThemselves();
        assertThat(rowsOf(target)).isEqualTo(production);

        sync.start(new StartOptions(Consent.NONE, true, false, List.of()))
                .catchUp()
                .assertTargetEqualsSource();
        assertThat(succeed("status", sync.file())).doesNotContain("cut over");

        // A supervisor's command can have --replace in it, and comes again after the clean-up.
        succeed("cutover", sync.file(), "--quiet-for", "100ms");
        Wait.until("the run ends", sync::hasEnded);
        assertThat(succeed("remove", sync.file())).contains("is removed");
        assertRefused("CUT_OVER", "run", sync.withoutBackup().file(), "--replace", "--force");
        sync.assertTargetEqualsSource();
    }

    /** A cluster restarts a job without the command's checks. */
    private void assertJobsRefuseByThemselves() {
        SinkProgress sink = sync.pipeline().scopes().get(0).targetEngine().progress(new Scope(sync.name(), List.of()));
        assertThatThrownBy(() -> sink.fence(sync.progress().lineage())).hasMessageContaining("has been cut over");
    }

    /** A command that is wrongly let through would run for ever. */
    private static AbstractStringAssert<?> assertRefused(String code, Object... arguments) {
        Object[] bounded = Stream.concat(
                        Stream.of(arguments), Stream.of("--until-caught-up").filter(any -> arguments[0].equals("run")))
                .toArray();
        Cli.Result result = Cli.runHere(bounded);
        assertThat(result.exitCode()).as(result.output()).isGreaterThan(1);
        return assertThat(result.output()
                        .lines()
                        .filter(line -> line.startsWith(code + ": "))
                        .findFirst()
                        .orElse(result.output()))
                .startsWith(code + ": ");
    }

    private static String succeed(Object... arguments) {
        Cli.Result result = Cli.runHere(arguments);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    private static Path file(Path folder, String name, TestDatabase from, TestDatabase to) {
        return Folders.write(
                folder.resolve("pipeline.yaml"),
                "name: %s\nsource: {url: '%s'}\ntables: {orders: r = 'EU'}\ntarget: {url: '%s'}"
                        .formatted(name, from.url(), to.url()));
    }

    private static List<String> rowsOf(TestDatabase database) {
        return database.rows("orders", "*", "1 = 1");
    }

    private TestDatabase withRows(TestDatabase database, int rows) {
        own(database).execute(TABLE);
        if (rows > 0) {
            database.execute("INSERT INTO orders SELECT n, 'EU' FROM "
                    + (database instanceof PostgresDatabase ? new PostgresTestEngine() : engine()).series(rows));
        }
        return database;
    }

    private TestDatabase own(TestDatabase database) {
        databases.add(database);
        return database;
    }
}
