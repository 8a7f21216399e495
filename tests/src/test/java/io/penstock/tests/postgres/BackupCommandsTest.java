package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.backup.Backup;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.write.Pruning;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Restores, compaction and pruning, which are the same for every source. */
class BackupCommandsTest extends PostgresFixture {
    private PostgresDatabase restored;

    @BeforeEach
    void createTables() {
        restored = PostgresDatabase.target(Servers.sharedPostgres());
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, n integer NOT NULL, big text);
                ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders SELECT id, 'EU', 0, repeat('-', 10000) FROM generate_series(1, 5) AS id;
                CREATE TABLE items (id integer PRIMARY KEY);
                CREATE TABLE "Items" (id integer PRIMARY KEY);
                INSERT INTO items VALUES (1); INSERT INTO "Items" VALUES (2)
                """);
        sync.table("orders", "r = 'EU'")
                .wholeTable("items")
                .wholeTable("\"Items\"")
                .backup(Map.of());
    }

    @AfterEach
    void releaseRestored() {
        restored.release();
    }

    @Test
    void aTimeInsideAWindowGivesThatCommitOnAnyEngine() {
        sync.withoutTarget().start().catchUp();
        source.execute("UPDATE orders SET n = 1");
        Instant between = momentBetweenCommits();
        source.execute("DELETE FROM orders");
        sync.catchUp().stop();
        assertThat(Backups.windows(sync.backupPath()).get(1).get("transactions").asLong())
                .isEqualTo(2);
        TestDatabase mysql = MysqlDatabase.target(Servers.sharedMysql());

        Cli.Result restore = Cli.run(
                "restore", sync.backupPath(), "--target", mysql.url(), "--to-time", between, "--tables", "orders");

        assertThat(restore.lastLine()).as(restore.output()).startsWith("Restored to window 1 at ");
        assertThat(mysql.query("SELECT concat(n, length(big)) FROM orders"))
                .hasSize(5)
                .containsOnly("110000");
        assertThat(String.join(" ", mysql.query("SHOW TABLES")))
                .matches("orders penstock_progress penstock_restored_\\p{XDigit}+");
        assertRestoreFails(mysql, ErrorCode.TARGET_NOT_EMPTY, "--replace");
        assertRestoreFails(
                restored, ErrorCode.NO_RESTORE_POINT, "whole only up to", "--to-time", "2999-01-01 00:00:00+01");
        assertRestoreFails(
                restored, ErrorCode.NO_RESTORE_POINT, "no commit up to there", "--to-time", "2001-01-01T00:00Z");
        assertRestoreFails(restored, ErrorCode.BAD_COMMAND, "with its zone", "--to-time", "2001-01-01 00:00:00");
        assertRestoreFails(restored, ErrorCode.NO_RESTORE_POINT, "windows 0 to 1", "--to-window", 2);
        assertRestoreFails(restored, ErrorCode.UNKNOWN_TABLE, "public.orders?", "--tables", "public.order");
        assertThat(Cli.runHere("restore", sync.stateDirectory(), "--target", restored.url())
                        .lastLine())
                .startsWith("UNKNOWN_BACKUP: ");
        assertThat(Cli.runHere("status", sync.file()).output()).contains("stopped; the rows equal", "window 1, up to");

        Folders.delete(Path.of(
                sync.backupPath(),
                Backups.files(Backups.manifest(sync.backupPath(), 1), "changes", "orders")
                        .get(0)));
        assertRestoreFails(mysql, ErrorCode.BACKUP_DAMAGED, "is missing", "--replace");
        assertThat(mysql.query("SELECT id FROM orders")).hasSize(5);
        mysql.release();
    }

    @Test
    void compactionAndPruningBesideARunningJobKeepEveryKeptPoint() throws IOException {
        sync.backupEvery(1).start().catchUp();
        change(
                "UPDATE orders SET n = 1; TRUNCATE items; INSERT INTO items VALUES (7); INSERT INTO orders VALUES (6, 'EU', 0, repeat('+', 10000))");
        long compacted = change("UPDATE orders SET n = 2 WHERE id > 3; UPDATE orders SET r = 'US' WHERE id = 1");
        assertThat(Backups.succeed("compact", sync.backupPath()).get("rows").asLong())
                .isEqualTo(7);
        change("UPDATE orders SET n = 3 WHERE id = 2");
        Backups.succeed("compact", sync.backupPath());
        Path backup = Path.of(sync.backupPath());
        Path foreign = Files.writeString(backup.resolve("data/0000000000/notes.parquet"), "not ours");
        Path orphan = Files.writeString(
                backup.resolve("data/%010d/all-commits-%s.parquet".formatted(compacted + 1, "0".repeat(32))),
                "from a crash");

        assertThat(Backups.succeed("prune", backup, "--keep", "1h")
                        .get("oldestWindow")
                        .asLong())
                .isZero();
        assertThat(orphan).doesNotExist();
        killPruningAtEachStep(compacted);
        assertThat(Backups.windows(backup))
                .map(window -> window.get("kind").asText())
                .containsExactly("compacted", "incremental", "compacted");
        assertThat(foreign).exists();
        assertThat(backup.resolve("data/0000000001")).doesNotExist();
        assertRestoreFails(
                restored, ErrorCode.NO_RESTORE_POINT, "it has the windows " + compacted, "--to-window", compacted - 1);

        new Restore(backup, restored).to(Goal.window(compacted)).run();
        assertThat(restored.query("SELECT concat(id, n, left(big, 1)) FROM orders ORDER BY id"))
                .containsExactly("21-", "31-", "42-", "52-", "62+");
        Backups.succeed("prune", backup);
        change("DELETE FROM orders WHERE id = 3");
        new Restore(backup, restored).replacing().run();
        sync.assertEqualsSource(restored);
    }

    @Test
    @Tag("long")
    void aCopyThatWasCutShortIsNoBackupUntilItsJobGoesOn() throws SQLException {
        target.execute("CREATE TABLE orders (id integer PRIMARY KEY, r text, n integer, big text)");
        try (Connection holder = new PostgresTestEngine().holdUpInsert(target, "orders", 5)) {
            sync.start()
                    .await(
                            "the copy is held up",
                            () -> target.number(
                                            "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
                                    > 0)
                    .crash();
        }
        assertThat(Cli.runHere("backup", "verify", sync.backupPath()).lastLine())
                .startsWith("NO_RESTORE_POINT: ")
                .contains("not whole");
        assertRestoreFails(restored, ErrorCode.NO_RESTORE_POINT, "not whole");

        source.execute(
                "DELETE FROM orders WHERE id = 1; ALTER TABLE orders ADD late integer; UPDATE orders SET late = 1 WHERE id = 2");
        sync.start().catchUp().stop().assertTargetEqualsSource();
        new Restore(sync.backupPath(), restored).run();
        sync.assertEqualsSource(restored);
    }

    @Test
    @Tag("long")
    void anOldSavepointIsRefusedWhereNeitherSlotNorBackupHasItsLog() {
        sync.flink("execution.checkpointing.interval", "50 ms").start().catchUp();
        Path old = Path.of(sync.savepoint());
        source.execute("DELETE FROM orders WHERE id = 1");
        sync.catchUp().stop();
        Backups.succeed("compact", sync.backupPath());
        Backups.succeed("prune", sync.backupPath());
        sync.start()
                .await(
                        "the slot has moved on",
                        () -> source.number(
                                        "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '%s'"
                                                .formatted(Backups.windows(sync.backupPath())
                                                        .get(0)
                                                        .get("end")
                                                        .asText()
                                                        .split(":")[3]))
                                > 0)
                .stop();

        sync.start(new StateDirectory(sync.stateDirectory()), old)
                .assertRefuses(ErrorCode.POSITION_LOST, "have been pruned");
        assertRestoreFails(restored, ErrorCode.NO_RESTORE_POINT, "does not list that savepoint", "--to-savepoint", old);
        assertThat(Cli.runHere("savepoint", sync.file()).lastLine()).startsWith("NOT_RUNNING: ");

        source.execute("DELETE FROM orders WHERE id = 2");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    void aStoreThatWasRolledBackOrEmptiedIsRefused() {
        sync.backupEvery(1).start().catchUp();
        change("DELETE FROM orders WHERE id = 1");
        sync.stop();
        assertThat(Cli.runHere("status", sync.file(), "--json").output()).contains("\"phase\" : \"live\"");
        // As if a new job had taken the target over, and the backup had yet to come as far.
        target.execute("UPDATE penstock.progress SET epoch = epoch + 1");
        assertThat(Cli.runHere("status", sync.file(), "--json").output()).contains("catching-up");
        String path = sync.backupPath();

        sync.backup(Map.of("path", path + "-new")).start().assertRefuses(ErrorCode.BACKUP_DIVERGED, "holds no backup");

        Folders.delete(Backups.manifestFile(path, Backups.newestWindow(path)));
        sync.backup(Map.of("path", path)).start().assertRefuses(ErrorCode.BACKUP_DIVERGED, "the checkpoint saw window");
    }

    @Test
    void aRestoreTakesWhatTheSourceHasAllowedSinceTheCopy() {
        source.execute("CREATE TYPE size AS ENUM ('small'); ALTER TABLE items ADD size size");
        sync.withoutTarget().backupEvery(1).start().catchUp();
        source.execute("ALTER TYPE size ADD VALUE 'large'; ALTER TABLE orders ALTER n DROP NOT NULL");
        long window = change("UPDATE items SET size = 'large'; UPDATE orders SET n = NULL");
        sync.await("the catalog is read", () -> {
            source.execute("INSERT INTO \"Items\" SELECT max(id) + 1 FROM \"Items\"");
            return Backups.windows(sync.backupPath()).stream()
                    .anyMatch(each -> !each.get("altered").isEmpty());
        });

        new Restore(sync.backupPath(), restored)
                .to(Goal.window(window))
                .only("orders", "items")
                .run();

        Stream.of("orders", "items")
                .forEach(table -> assertThat(Sync.difference(sync.expectedRows(table, "*"), restored, table))
                        .isEmpty());
    }

    /** The deletes one at a time, as far as a killed command would have come. */
    private void killPruningAtEachStep(long keepFrom) {
        try (Backup backup = sync.pipeline()
                .scopes()
                .get(0)
                .backupSettings()
                .orElseThrow()
                .access()
                .open()) {
            Pruning whole = Pruning.plan(backup, Goal.window(keepFrom));
            assertThat(whole.floor()).isEqualTo(keepFrom);
            for (int done = 0; done < whole.keys().size(); done++) {
                new Pruning(whole.floor(), whole.keys().subList(0, done)).carryOut(backup);
                Backups.succeed("verify", sync.backupPath());
            }
        }
        assertThat(Backups.succeed("prune", sync.backupPath(), "--keep-from-window", keepFrom)
                        .get("objects")
                        .asLong())
                .isOne();
    }

    /** Returns the window that holds it. */
    private long change(String sql) {
        long before = windowsWithChanges().size();
        source.execute(sql);
        sync.await("its window closes", () -> windowsWithChanges().size() > before);
        return windowsWithChanges().get((int) before).get("window").asLong();
    }

    private List<JsonNode> windowsWithChanges() {
        return Backups.windows(sync.backupPath()).stream()
                .filter(window -> window.get("changes").asLong() > 0)
                .toList();
    }

    /** Commit times are kept to the millisecond, so the clock must move on before it returns. */
    private Instant momentBetweenCommits() {
        String now = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        long millis = source.number(now);
        Wait.until("the clock moves on", () -> source.number(now) > millis + 1);
        return Instant.ofEpochMilli(millis);
    }

    private void assertRestoreFails(TestDatabase into, ErrorCode code, String words, Object... options) {
        Cli.Result result = Cli.runHere(
                Stream.concat(Stream.of("restore", sync.backupPath(), "--target", into.url()), Stream.of(options))
                        .toArray());
        assertThat(result.lastLine()).startsWith(code + ": ").contains(words);
        assertThat(result.exitCode()).isEqualTo(code.exitCode());
    }
}
