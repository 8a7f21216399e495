package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL on columns that changes no value. The job would stop wherever it had to copy a table again. */
public abstract class ColumnSuite extends RevisionFixture {
    private int lastId = 20;

    /** The column by which items follow orders. */
    protected String linkedColumn() {
        return "parent";
    }

    /** Whether the source can stream rows from before a column was dropped. */
    protected boolean streamsAcrossDrops() {
        return true;
    }

    private List<String> migrations(String table) {
        return Stream.of(
                        "ALTER TABLE $t ADD plan varchar(10) NOT NULL DEFAULT 'free'",
                        "UPDATE $t SET plan = 'paid' WHERE id = 6; ALTER TABLE $t ALTER plan SET DEFAULT 'trial'",
                        "ALTER TABLE $t RENAME COLUMN note TO remark",
                        engine().retype(table, "r", "varchar(40)"),
                        "ALTER TABLE $t DROP n")
                .map(statement -> statement.replace("$t", table))
                .toList();
    }

    @Test
    void noTableIsCopiedAgainWhileTheJobRunsOrAfterItWasStopped() {
        List.of("running", "stopped").forEach(this::create);
        sync.table("running", EU).table("stopped", EU).backup(Map.of());
        start(sync);
        TestDatabase followed = newTarget();
        sync.savepoint();

        try (Restore follower =
                new Restore(sync.backupPath(), followed).dropping().follow()) {
            awaitHeld(follower, followed, sync.contents());
            migrate("running");
            sync.crash();
            migrations("stopped").stream()
                    .filter(migration -> streamsAcrossDrops() || !migration.contains("DROP"))
                    .forEach(migration -> migrate("stopped", migration));
            source.execute("UPDATE stopped SET r = repeat('x', 40) WHERE id = 6");
            sync.start();
            assertNotCopiedAgain();
            sync.stop();
            awaitHeld(follower, followed, sync.contents());
            assertThat(follower.progress().copiedRows())
                    .as("the follower's first copy")
                    .isEqualTo(6);
        }

        assertThat(target.query("SELECT plan FROM stopped WHERE id = 9")).containsExactly("free");
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void everyPointRestoresWithItsOwnColumnsAlsoFromACompaction() {
        create("orders");
        start(sync.table("orders", EU).backup(Map.of()));
        Map<Goal, Map<String, TableContents>> points = new LinkedHashMap<>();

        for (String migration : migrations("orders")) {
            points.put(Goal.window(Backups.windowOf(sync.backupPath(), sync.savepoint())), sync.contents());
            migrate("orders", migration);
            awaitCurrent();
        }
        assertNotCopiedAgain();
        sync.stop();

        Backups.succeed("verify", sync.backupPath());
        Backups.succeed("compact", sync.backupPath());
        assertRestores(Goal.NEWEST, sync.contents());
        points.forEach(this::assertRestores);
        source.execute("UPDATE orders SET r = 'EU'");
        sync.startFromBackup(true);
        assertNotCopiedAgain();
    }

    @Test
    @Tag("long")
    void aTargetAndABackupThatAreAheadOfTheCheckpointGoOn() {
        create("orders");
        start(sync.table("orders", EU).backupEvery(1).withoutPeriodicCheckpoints());
        Path before = Path.of(sync.savepoint());
        migrations("orders").stream()
                .filter(migration -> streamsAcrossDrops() || !migration.contains("DROP"))
                .forEach(migration -> {
                    // A tablet that reloads its schema during the next statement ends its stream.
                    sync.catchUp();
                    migrate("orders", migration);
                });
        awaitCurrent();

        sync.crash();
        source.execute("UPDATE orders SET r = 'EU', plan = 'late' WHERE id < 3");
        sync.start(new StateDirectory(sync.stateDirectory()), before);

        assertNotCopiedAgain();
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void aTargetOfEitherDialectKeepsWhatItsOwnerMade() {
        for (TestDatabase copy : List.of(
                own(PostgresDatabase.target(Servers.sharedPostgres())),
                own(MysqlDatabase.target(Servers.sharedMysql())))) {
            String made = "made" + lastId;
            String typed = "typed" + lastId;
            List.of(made, typed).forEach(this::create);
            copy.execute("CREATE TABLE %1$s (mark integer DEFAULT 1, %2$s); CREATE UNIQUE INDEX by_note ON %1$s (note)"
                    .formatted(made, COLUMNS));
            try (Sync job = new Sync(source, copy)) {
                start(job.table(made, EU).table(typed, Map.of("where", EU, "types", Map.of("r", "varchar(99)"))));
                for (String table : List.of(made, typed)) {
                    for (String migration : migrations(table)) {
                        job.catchUp();
                        migrate(table, migration);
                    }
                    source.execute(
                            "ALTER TABLE %s ADD due date DEFAULT '2024-02-29', ADD memo text, ADD price decimal(8, 2) DEFAULT 9.5"
                                    .formatted(table));
                }

                Wait.patiently("the target has it all").untilAsserted(() -> {
                    job.catchUp();
                    for (String table : List.of(made, typed)) {
                        assertThat(copy.columns(table))
                                .endsWith("remark", "plan", "due", "memo", "price")
                                .doesNotContain("n");
                        String query = "SELECT concat_ws(' ', id, r, remark, plan, due, price) FROM " + table
                                + " WHERE %s ORDER BY id";
                        assertThat(copy.query(query.formatted("1 = 1"))).isEqualTo(source.query(query.formatted(EU)));
                    }
                });
                assertThat(copy.query("SELECT DISTINCT mark FROM " + made)).containsExactly("1");
                assertHasFirstCopies(job);
            }
        }
    }

    /** Where DDL commits, a crash can leave the target so too. */
    @Test
    @Tag("long")
    void whatTheTargetHasAlreadyIsNotDoneAgainButItsRowsGetTheSourcesDefault() {
        create("orders");
        start(sync.table("orders", EU));
        sync.stop();

        source.execute("ALTER TABLE orders ADD plan varchar(10) DEFAULT 'free'");
        target.execute("ALTER TABLE orders ADD plan varchar(10) DEFAULT 'other'");
        sync.start();
        assertNotCopiedAgain();
        sync.stop();
        List.of(source, target).forEach(side -> side.execute("ALTER TABLE orders RENAME COLUMN note TO remark"));
        source.execute("UPDATE orders SET r = 'EU', remark = 'new' WHERE id < 4");
        sync.start();
        assertNotCopiedAgain();

        sync.stop();
        source.execute("UPDATE orders SET n = -n");
        List.of(source, target).forEach(side -> side.execute("ALTER TABLE orders RENAME COLUMN n TO m"));
        // The update is from before the rename, so it may take a copy.
        sync.onSource("schema-changes", "follow").start();
        awaitCurrent();
    }

    @Test
    @Tag("long")
    void linkedTablesAreNotCopiedAgain() {
        create("orders");
        source.execute("CREATE TABLE items (%s, parent integer)".formatted(COLUMNS));
        fill("items");
        source.execute("UPDATE items SET parent = 10 - id");
        start(sync.table("orders", EU)
                .tables("items: {follows: {table: orders, join: {%s: id}}}".formatted(linkedColumn())));

        for (String table : List.of("items", "orders")) {
            for (String migration : migrations(table)) {
                sync.catchUp();
                migrate(table, migration);
                source.execute("UPDATE orders SET r = CASE r WHEN 'EU' THEN 'US' ELSE 'EU' END WHERE id < 4");
            }
        }

        Map<String, TableContents> expected = Map.of(
                "orders", TableContents.of(source, "orders", EU),
                "items",
                        TableContents.of(
                                source,
                                "items",
                                "%s IN (%s)"
                                        .formatted(
                                                linkedColumn(),
                                                String.join(", ", source.query("SELECT id FROM orders WHERE " + EU)))));
        Wait.patiently("the target has it all").untilAsserted(() -> {
            sync.catchUp();
            TableContents.assertHeldBy(target, expected);
        });
        assertHasFirstCopies(sync);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("long")
    void anExcludedColumnIsNotDeliveredUnderAnotherName(boolean stopped) {
        create("orders");
        sync.table("orders", Map.of("exclude", List.of("note"))).start().catchUp();
        if (stopped) {
            sync.stop();
        }

        source.execute("ALTER TABLE orders RENAME COLUMN note TO remark; ALTER TABLE orders ADD note varchar(20)");
        source.execute("UPDATE orders SET n = 0");
        if (!stopped) {
            // It may have looked between the two statements, and then misses the excluded name.
            Wait.until("the job stops", sync::hasEnded);
            assertThat(target.columns("orders")).containsExactly("id", "r", "n");
        }
        sync.start().assertRefuses(ErrorCode.PIPELINE_CHANGED, "note", "renamed to remark");
        assertThat(target.columns("orders")).containsExactly("id", "r", "n");

        sync.table("orders", Map.of("exclude", List.of("note", "remark")))
                .start()
                .catchUp();
        assertThat(target.rows("orders", "id, r, n", "1 = 1")).isEqualTo(source.rows("orders", "id, r, n", "1 = 1"));
        assertThat(target.columns("orders")).containsExactly("id", "r", "n");
    }

    @Test
    @Tag("long")
    void aRenamedColumnOfTheFilterStopsTheJobUntilTheFileHasItsName() {
        create("orders");
        sync.table("orders", "n > 4").start().catchUp();

        source.execute("ALTER TABLE orders RENAME COLUMN n TO amount; UPDATE orders SET amount = 10 - amount");

        sync.assertRefuses(ErrorCode.UNKNOWN_COLUMN, "orders");
        sync.table("orders", "amount > 4").start();
        assertCurrent();
    }

    @Test
    @Tag("long")
    void aQueryGoesOnUntilAColumnThatItReadsIsAltered(@TempDir Path folder) throws Exception {
        create("orders");
        String definition = """
                CREATE TABLE orders (id INT, r STRING, PRIMARY KEY (id) NOT ENFORCED)
                WITH ('connector' = 'penstock', 'name' = '%s', 'url' = '%s', 'table' = 'orders', 'where' = '%s')
                """.formatted(sync.name().replace('-', '_'), source.urlWithoutTls(), EU.replace("'", "''"));
        String expected = "SELECT id, r FROM orders WHERE " + EU;
        List<String> migrations = migrations("orders");
        String savepoint;
        String prefix = "columns" + sync.name();
        try (UserJob job = new UserJob(prefix, Map.of())) {
            job.sql(definition);
            job.keep("kept", "SELECT * FROM orders").start().awaitRows("kept", UserJob.ask(source, expected));
            for (String migration : List.of(migrations.get(0), migrations.get(4))) {
                migrate("orders", migration);
                job.awaitRows("kept", UserJob.ask(source, expected));
            }
            savepoint = job.stopWithSavepoint(folder);
        }

        List.of(migrations.get(2), migrations.get(3)).forEach(migration -> migrate("orders", migration));
        try (UserJob job = new UserJob(prefix, Map.of("execution.state-recovery.path", savepoint))) {
            job.sql(definition);
            job.keep("kept", "SELECT * FROM orders").start().awaitRows("kept", UserJob.ask(source, expected));

            source.execute("ALTER TABLE orders RENAME COLUMN r TO region");
            assertThat(job.awaitRefusal()).startsWith("SCHEMA_CHANGED");
        }
    }

    protected static void start(Sync job) {
        job.stoppingAtDdl().onTarget("on-drop", "drop").start().catchUp();
    }

    protected void assertNotCopiedAgain() {
        awaitCurrent();
        assertHasFirstCopies(sync);
    }

    private static void assertHasFirstCopies(Sync job) {
        assertThat(ScopeDefinition.parse(job.progress().definition()).newestCopy())
                .as("the number of the newest copy")
                .isZero();
        assertThat(job.retries()).isEmpty();
    }

    private void migrate(String table) {
        for (String migration : migrations(table)) {
            if (!streamsAcrossDrops()) {
                sync.catchUp();
            }
            migrate(table, migration);
        }
        awaitCurrent();
    }

    /** A row comes after it, and another moves. */
    private void migrate(String table, String migration) {
        lastId++;
        source.execute(migration);
        source.execute(
                "INSERT INTO %1$s (id, r) VALUES (%2$d, 'EU'); UPDATE %1$s SET r = CASE r WHEN 'EU' THEN 'US' ELSE 'EU' END WHERE id = %3$d"
                        .formatted(table, lastId, 1 + lastId % 5));
    }
}
