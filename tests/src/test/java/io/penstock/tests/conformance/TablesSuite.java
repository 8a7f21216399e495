package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.StartOptions;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Patterns, named keys and copy-only tables, on every source. Each test's tables start with {@code app_}. */
public abstract class TablesSuite {
    private static final String MINE = "tenant = 42";
    private static final Map<String, ?> ALIASES = Map.of("where", MINE, "key", List.of("sku", "alias"));
    private static final Map<String, ?> ONCE = Map.of("where", MINE, "copy-only", true);

    protected TestDatabase source;
    protected TestDatabase target;
    protected Sync sync;

    protected abstract Engine engine();

    /** Makes the log give whole old rows of a table without a key, in the way that gives least else. */
    protected abstract String logOldRows(String table);

    /** A query that counts the target's sessions which wait for a lock. */
    protected abstract String countWaiting();

    @BeforeEach
    void createDatabases() {
        source = engine().newSource();
        target = engine().newTarget();
        sync = new Sync(source, target);
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void patternsChooseTablesAndALaterOneIsTakenInOrReported() throws IOException {
        Stream.of("app_orders", "app_log_1", "app_log_kept", "app_shared", "other")
                .forEach(this::createKeyed);
        createAliases();
        source.execute(
                "CREATE TABLE app_once (id integer, tenant integer); INSERT INTO app_once VALUES (1, 42), (1, 42), (NULL, 42), (2, 7)");
        sync.table("app_*", MINE)
                .table("app_log_*", Map.of("skip", true))
                .table("app_log_kept", "tenant = 7")
                .wholeTable("app_shared")
                .table("app_aliases", ALIASES)
                .table("app_once", ONCE);
        List<String> once = source.rows("app_once", "*", MINE);
        Runnable compare = () -> {
            Map.of("app_orders", MINE, "app_log_kept", "tenant = 7", "app_shared", "1 = 1", "app_aliases", MINE)
                    .forEach((table, where) -> assertThat(target.rows(table, "*", "1 = 1"))
                            .isNotEmpty()
                            .isEqualTo(source.rows(table, "*", where)));
            assertThat(target.rows("app_once", "*", "1 = 1")).hasSize(3).isEqualTo(once);
        };
        sync.start().catchUp();
        compare.run();

        createKeyed("app_later");
        createKeyed("app_log_2");
        source.execute("CREATE TABLE app_shared_2 (id integer PRIMARY KEY); INSERT INTO app_shared_2 VALUES (1)");
        // It would fail here if the table were published.
        source.execute("UPDATE app_once SET tenant = 42; DELETE FROM app_once WHERE id = 1");
        source.execute("UPDATE app_orders SET tenant = 49 - tenant; UPDATE app_aliases SET n = 1");
        source.execute("DELETE FROM app_aliases WHERE tenant = 7 AND sku = 1");
        // Two rows share each key in the middle of these.
        source.execute("UPDATE app_aliases SET sku = sku + 1");
        source.execute(
                "INSERT INTO app_aliases VALUES (2, 'a', 42, 5); DELETE FROM app_aliases WHERE sku = 2 AND n = 1");
        sync.catchUp()
                .awaitProgress(
                        "the new table is taken in",
                        progress -> progress.definition().contains("app_later"))
                .catchUp();
        assertThat(target.rows("app_later", "*", "1 = 1")).hasSize(1).isEqualTo(source.rows("app_later", "*", MINE));
        compare.run();

        sync.crash();
        source.execute("UPDATE app_aliases SET tenant = 7 WHERE sku = 3; UPDATE app_orders SET tenant = 42");
        sync.start().catchUp();
        compare.run();
        Stream.of("app_shared_2", "app_log_1", "app_log_2", "other")
                .forEach(table -> assertThatThrownBy(() -> target.query("SELECT 1 FROM " + table)));
        Cli.Result check = Cli.runHere("check", sync.file());
        assertThat(check.exitCode()).as(check.output()).isZero();
        assertThat(check.output())
                .containsPattern("Not synced: the new table (public.)?app_shared_2. .*tenant")
                .contains("copied once");
        JsonNode status = new ObjectMapper()
                .readTree(Cli.runHere("status", sync.file(), "--json").output());
        assertThat(status.get("newTables").toString()).matches("\\[\"(public.)?app_shared_2\"]");
        Cli.Result health = Cli.runHere("status", sync.file(), "--max-lag", "1h");
        assertThat(health.exitCode()).as(health.output()).isOne();
        assertThat(health.lastLine()).matches("The table (public.)?app_shared_2 is not synced.");
        Wait.until("the run tells of it", () -> !sync.unsynced().isEmpty());
        assertThat(sync.unsynced()).allMatch(line -> line.matches("Not synced: .*app_shared_2. .*tenant.*"));

        sync.table("app_shared_2", Map.of("skip", true));
        assertThat(Cli.runHere("status", sync.file(), "--max-lag", "1h").output())
                .doesNotContain("synced");
        assertThat(Cli.runHere("check", sync.file()).output())
                .doesNotContain("Not synced")
                .contains("No problems");
        sync.stop();
        source.execute("DROP TABLE app_orders");
        assertThat(Cli.runHere("check", sync.file()).lastLine())
                .startsWith("NEEDS_CONSENT")
                .contains("app_orders", "on-drop");
    }

    @Test
    void aNamedKeyThatIsSharedOrNullStopsThePipeline() {
        createAliases();
        sync.table("app_aliases", ALIASES).start().catchUp();
        List<String> before = target.rows("app_aliases", "*", "1 = 1");

        source.execute("UPDATE app_aliases SET tenant = 42, n = 9 WHERE tenant = 7 AND sku = 1");
        sync.assertRefuses(ErrorCode.NO_USABLE_KEY, "more than one", "(sku, alias)=(1, a)");
        assertThat(target.rows("app_aliases", "*", "1 = 1")).isEqualTo(before);

        source.execute("DELETE FROM app_aliases WHERE sku = 1 AND n = 0");
        sync.start().catchUp().assertTargetEqualsSource();
        source.execute("INSERT INTO app_aliases VALUES (8, NULL, 42, 0)");
        sync.assertRefuses(ErrorCode.NO_USABLE_KEY, "NULL in its key");
    }

    @Test
    void theCopyRefusesAKeyThatBecameSharedAfterTheCheck() {
        createAliases();
        Pipeline pipeline = sync.table("app_aliases", ALIASES).pipeline();
        TablePlan table = Preflight.of(pipeline, Preflight.State.ABSENT, StartOptions.PLAIN)
                .scopes()
                .get(0)
                .tables()
                .get(0);
        source.execute("INSERT INTO app_aliases VALUES (2, 'a', 42, 1)");
        try (ChunkReader reader = pipeline.sourceEngine().openChunkReader()) {
            assertThatThrownBy(() -> reader.readAll(table, row -> {})).hasMessageContaining("(sku, alias)=(2, a)");
        }
    }

    @Test
    void aChunkReaderOutdatesATableForAnyDdlButANewColumn() {
        Map<String, String> changes = Map.of(
                "app_narrowed", "ALTER TABLE app_narrowed DROP n",
                "app_retyped", engine().retype("app_retyped", "n", "bigint"),
                "app_renamed", "ALTER TABLE app_renamed RENAME COLUMN n TO m",
                "app_dropped", "DROP TABLE app_dropped");
        for (String table : changes.keySet()) {
            source.execute("CREATE TABLE %s (id integer PRIMARY KEY, n integer)".formatted(table));
            sync.wholeTable(table);
        }
        List<TablePlan> tables = LogProbe.plan(sync).tables();
        SourceEngine engine = sync.pipeline().sourceEngine();

        try (SourceAdmin admin = engine.openAdmin();
                TrailingChunkReader reader = engine.openTrailingReader(admin.now(), tables, sync.stateDirectory())) {
            Position reached = admin.now();
            Wait.until("queries see it all", () -> reader.sees(reached, List.of()));
            assertThat(reader.horizon().contains(reached)).isTrue();
            for (TablePlan table : tables) {
                source.execute("ALTER TABLE %s ADD later integer"
                        .formatted(table.name().name()));
                reader.requireAsPlanned(table);
                source.execute(changes.get(table.name().name()));
                assertThatThrownBy(() -> reader.requireAsPlanned(table))
                        .isInstanceOfSatisfying(
                                PenstockException.class,
                                failure -> assertThat(failure.outdated().table())
                                        .isEqualTo(table.name().toString()));
            }
        }
    }

    @Test
    void checkListsEveryProblemWithItsRemedy() {
        createKeyed("app_x_2024");
        source.execute("CREATE TABLE app_plain (id integer PRIMARY KEY); CREATE TABLE app_bare (id integer)");
        for (String table : List.of("app_twins", "app_nulls")) {
            source.execute("CREATE TABLE %s (id integer, code integer); %s".formatted(table, logOldRows(table)));
            sync.table(table, Map.of("key", List.of("id", "code")));
        }
        source.execute("INSERT INTO app_twins VALUES (1, 2), (1, 2); INSERT INTO app_nulls VALUES (1, NULL)");
        sync.table("app_*", MINE)
                .table("*_2024", "tenant = 7")
                .wholeTable("none_*")
                .table("app_plan", Map.of("skip", true));

        Cli.Result check = Cli.runHere("check", sync.file());

        assertThat(check.exitCode()).isNotZero();
        assertThat(check.output())
                .contains("8 problems:")
                .containsPattern("UNKNOWN_TABLE: .* none_\\*")
                .containsPattern("UNKNOWN_TABLE: .*app_plan .*Did you mean app_plain")
                .containsPattern("BAD_PIPELINE_FILE: .*app_x_2024: the patterns app_\\* and \\*_2024")
                .containsPattern("NO_USABLE_KEY: .*app_twins: .*\\(id, code\\)=\\(1, 2\\)")
                .containsPattern("NO_USABLE_KEY: .*app_nulls: .*NULL in code")
                .containsPattern("NO_USABLE_KEY: .*app_bare: .*`key: .*`copy-only: true`.*repeat the pattern's filter")
                .containsPattern("UNKNOWN_COLUMN: .*app_bare: .*tenant")
                .containsPattern("UNKNOWN_COLUMN: .*app_plain: .*tenant.*The pattern app_\\* chose it");
    }

    /** Its only table is not in the log at all. */
    @Test
    @Tag("long")
    void aCopyOnlyTableIsExactAfterACrashAndInItsBackup() throws SQLException {
        String create = "CREATE TABLE app_once (id integer, tenant integer)";
        source.execute(
                create + "; INSERT INTO app_once SELECT n % 20000, 42 - 35 * (n % 2) FROM " + engine().series(120_000));
        source.execute("INSERT INTO app_once VALUES (NULL, 42), (29999, 42)");
        target.execute(create);
        sync.table("app_once", ONCE).parallelism(2).backup(Map.of());
        try (Connection holder = engine().holdUpInsert(target, "app_once", 29_999)) {
            sync.start()
                    .await("the load is held up", () -> target.number(countWaiting()) > 0)
                    .crash();
        }
        // As a load leaves them that commits just before a crash, which takes the checkpoint with it.
        target.execute("INSERT INTO app_once VALUES (2, 42), (2, 42), (4, 42)");
        source.execute("DELETE FROM app_once WHERE id = 4");
        sync.parallelism(3).start().catchUp().assertTargetEqualsSource();
        sync.crash().start().catchUp().assertTargetEqualsSource();

        TestDatabase restored = engine().newTarget();
        TestDatabase scratch = engine().newTarget();
        try {
            Cli.Result drill = Cli.runHere("drill", sync.file(), "--target", scratch.url());
            assertThat(drill.exitCode()).as(drill.output()).isZero();
            sync.stop();
            Backups.succeed("verify", sync.backupPath());
            Backups.succeed("compact", sync.backupPath());
            new Restore(sync.backupPath(), restored).run();
            sync.assertEqualsSource(restored);
        } finally {
            restored.release();
            scratch.release();
        }
        sync.startFromBackup(true).catchUp().assertTargetEqualsSource();
        sync.stop().table("app_once", Map.of("where", MINE, "key", List.of("id")));
        assertThat(Cli.runHere("check", sync.file()).exitCode()).isNotZero();
    }

    /** Writes go on through the copy and the crashes. Twins come and go within a transaction, and outside the filter they stay. */
    @Test
    @Tag("long")
    void aNamedKeyFollowsRandomWork() throws InterruptedException, ExecutionException {
        source.execute("CREATE TABLE app_mixed (sku integer, tenant integer, n integer); " + logOldRows("app_mixed"));
        source.execute("INSERT INTO app_mixed SELECT n, 42, 0 FROM " + engine().series(30));
        sync.table("app_mixed", Map.of("where", "tenant % 10 = 2", "key", List.of("sku")))
                .parallelism(2)
                .backup(Map.of());
        Random random = new Random(9);
        AtomicInteger serial = new AtomicInteger();
        for (int round = 0; round < 3; round++) {
            AtomicBoolean enough = new AtomicBoolean();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                while (!enough.get()) {
                    source.execute(randomChange(random, serial.incrementAndGet()));
                }
            });
            sync.start()
                    .awaitProgress("the log is read", progress -> progress.position() != null)
                    .awaitCheckpoints(2);
            enough.set(true);
            writer.get();
            sync.catchUp().assertTargetEqualsSource();
            (round < 2 ? (Runnable) sync::crash : (Runnable) sync::stop).run();
        }
        TestDatabase restored = engine().newTarget();
        new Restore(sync.backupPath(), restored).run();
        sync.assertEqualsSource(restored);
        restored.release();
    }

    private static String randomChange(Random random, int serial) {
        String dropOlder = "; DELETE FROM app_mixed WHERE sku = %1$d AND tenant = 42 AND n <> %2$d";
        return List.of(
                        "INSERT INTO app_mixed VALUES (%1$d, 42, %2$d)" + dropOlder,
                        "INSERT INTO app_mixed VALUES (%1$d, 7, %2$d); UPDATE app_mixed SET tenant = 42 WHERE n = %2$d"
                                + dropOlder,
                        "INSERT INTO app_mixed VALUES (%1$d, 7, %2$d)",
                        "UPDATE app_mixed SET n = -%2$d WHERE sku = %1$d",
                        "UPDATE app_mixed SET tenant = 7 WHERE sku = %1$d",
                        "UPDATE app_mixed SET sku = 41 - sku WHERE sku IN (%1$d, 41 - %1$d)",
                        "DELETE FROM app_mixed WHERE sku = %1$d AND tenant = 7",
                        "DELETE FROM app_mixed WHERE sku = %1$d")
                .get(random.nextInt(8))
                .formatted(1 + random.nextInt(40), serial);
    }

    private void createKeyed(String table) {
        source.execute(
                "CREATE TABLE %1$s (id integer PRIMARY KEY, tenant integer); INSERT INTO %1$s VALUES (1, 42), (2, 7)"
                        .formatted(table));
    }

    /** The key is unique, and not NULL, only among the matching rows. */
    private void createAliases() {
        source.execute("CREATE TABLE app_aliases (sku integer, alias varchar(8), tenant integer, n integer); "
                + logOldRows("app_aliases"));
        source.execute(
                "INSERT INTO app_aliases VALUES (1, 'a', 42, 0), (2, 'a', 42, 0), (3, 'a', 42, 0), (1, 'a', 7, 0), (5, NULL, 7, 0)");
    }
}
