package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Django;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Half of a Django project's users move to another database, through the real commands and without a superuser there. */
@Tag("long")
class DjangoTest extends TargetFixture {
    /** Of Django's own applications. */
    private static final int MIGRATIONS = 18;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itIsSyncedUnderLoadAndWorksOnTheTargetAfterTheCutover(boolean madeByMigrations) throws IOException {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        Django.STOCK.run(source, "migrate");
        if (madeByMigrations) {
            Django.STOCK.run(target, "migrate");
        }
        sync.wholeTable("*")
                .table("auth_user", "id % 2 = 1")
                .table("auth_user_*", "user_id % 2 = 1")
                .table("django_admin_log", "user_id % 2 = 1")
                .onTarget("create", "full");
        useBareAccount();
        assertNoSuperuser(applyFixes());
        List<String> forCutover = Cli.runHere("check", sync.file(), "--replace")
                .output()
                .lines()
                .filter(line -> line.contains("For a cutover, run on the target: "))
                .toList();
        assertThat(forCutover).hasSize(madeByMigrations ? 1 : 0);
        forCutover.forEach(line -> target.execute(line.substring(line.indexOf("GRANT"))));

        try (Cli load = Django.STOCK.start(source, "load")) {
            load.awaitWhileRunning("there are users to copy", () -> newestUser(source) > 20);
            try (Cli run = Cli.start("run", sync.file(), "--replace")) {
                run.awaitWhileRunning("it is live", () -> run.output().contains("live: "));
                long goal = newestUser(source) + 100;
                load.awaitWhileRunning("more users arrive", () -> newestUser(target) > goal);
                assertThat(succeeding("verify")).contains("The target equals the source");
                load.kill();
                assertThat(succeeding("cutover"))
                        .contains("The target is ready")
                        .doesNotContain("Dangling");
                assertThat(run.awaitExit().exitCode()).isZero();
            }
        }

        List<String> tables = source.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
        assertThat(tables).hasSize(10);
        for (String table : tables) {
            String where = table.equals("auth_user")
                    ? "id % 2 = 1"
                    : table.matches("auth_user_.*|django_admin_log") ? "user_id % 2 = 1" : "true";
            assertThat(target.rows(table, "*", "true")).as(table).isEqualTo(source.rows(table, "*", where));
        }
        long logged = target.number("SELECT count(*) FROM django_admin_log");
        Django.STOCK.run(target, "work");
        assertThat(target.number("SELECT count(*) FROM django_admin_log")).isEqualTo(logged + 1);
        assertThat(target.number("SELECT id FROM auth_user WHERE username = 'newcomer'"))
                .isGreaterThan(newestUser(source));
    }

    @Test
    void itsMigrationsAreFollowedUnderLoad() {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        Django.STOCK.run(source, "migrate_halfway");
        sync.wholeTable("*")
                .table("auth_user", "is_staff")
                .onTarget("on-drop", "drop")
                .backup(Map.of());

        try (Cli load = Django.STOCK.start(source, "load_users")) {
            load.awaitWhileRunning("there are users to copy", () -> newestUser(source) > 20);
            sync.start().catchUp();
            assertThat(target.columns("django_content_type")).contains("name");
            Django.STOCK.run(source, "migrate");
            long goal = newestUser(source);
            load.awaitWhileRunning("more users arrive", () -> newestUser(source) > goal + 100);
        }

        Map<String, TableContents> expected = new TreeMap<>();
        source.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
                .forEach(table -> expected.put(
                        table, TableContents.of(source, table, table.equals("auth_user") ? "is_staff" : "true")));
        assertThat(expected).hasSize(10);
        sync.awaitProgress(
                        "the last table is in",
                        progress -> progress.definition().contains("django_session"))
                .catchUp()
                .stop();
        TableContents.assertHeldBy(target, expected);
        assertThat(
                        target.value(
                                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'auth_user'::regclass AND attname = 'username'"))
                .endsWith("(150)");
        TestDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());
        new Restore(sync.backupPath(), restored).run();
        TableContents.assertHeldBy(restored, expected);
        restored.release();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theTargetHasTheSourcesStructureAfterEachMigration(boolean onPostgres) {
        between(
                onPostgres
                        ? PostgresDatabase.source(Servers.sharedPostgres())
                        : MysqlDatabase.source(Servers.sharedMysql()),
                onPostgres
                        ? PostgresDatabase.target(Servers.sharedPostgres())
                        : MysqlDatabase.target(Servers.sharedMysql()));
        Django.STOCK.run(source, "migrate_halfway");
        sync.wholeTable("*").onTarget("create", "full").onTarget("on-drop", "drop");
        try (Cli load = Django.STOCK.start(source, "load_users")) {
            sync.start();
            while (source.number("SELECT count(*) FROM django_migrations") < MIGRATIONS) {
                long goal = newestUser(source) + 5;
                Django.STOCK.run(source, "migrate_next");
                load.awaitWhileRunning("more users arrive", () -> newestUser(source) > goal);
                Wait.patiently("the target has the source's structure").untilAsserted(() -> {
                    sync.catchUp();
                    assertThat(SchemaDump.difference(source, target))
                            .as("with %s", building())
                            .isEmpty();
                });
            }
        }
        sync.catchUp();
        assertThat(withoutAccounts(building().leftOut())).isEmpty();
        assertThat(sync.retries()).isEmpty();
        assertThat(target.rows("auth_user", "*", "true")).isEqualTo(source.rows("auth_user", "*", "true"));
    }

    private static long newestUser(TestDatabase database) {
        return database.number("SELECT coalesce(max(id), 0) FROM auth_user");
    }
}
