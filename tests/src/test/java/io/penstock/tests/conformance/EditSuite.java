package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Edits of the pipeline file, and copying again on request. */
public abstract class EditSuite extends RevisionFixture {
    @Test
    void anEditChangesOnlyWhatItMust() throws SQLException {
        Stream.of("widened", "untouched", "removed", "narrowed", "added").forEach(this::create);
        // A row that is written again loses its mark.
        target.execute("CREATE TABLE widened (%s, mark integer)".formatted(COLUMNS));
        sync.table("widened", "r IN ('EU', 'UK')")
                .table("untouched", EU)
                .table("removed", EU)
                .table("narrowed", EU);
        sync.backup(Map.of()).start().catchUp();
        Goal before = Goal.window(Backups.windowOf(sync.backupPath(), sync.savepoint()));
        Map<String, TableContents> earlier = sync.stop().contents();
        target.execute("UPDATE widened SET mark = 1");
        long copied = sync.progress().copiedRows();

        sync.table("widened", "r IN ('EU', 'US')").without("removed").table("added", EU);
        sync.table("narrowed", Map.of("where", EU, "exclude", List.of("note")));
        assertThat(check())
                .containsPattern("NEEDS_CONSENT: .*the table (public.)?removed")
                .containsPattern("NEEDS_CONSENT: .*the column note");
        sync.start().assertRefuses(ErrorCode.NEEDS_CONSENT, "on-drop");
        sync.onTarget("on-drop", "drop");
        assertThat(check())
                .containsPattern("widened again, because its filter is different")
                .containsPattern("Copy (public.)?added, because it is new")
                .containsPattern("drop the table (public.)?removed")
                .contains("drop the column note", "No problems")
                .doesNotContainPattern("Copy \\S*untouched");

        try (Connection open = source.connectFor("added")) {
            Sql.execute(open, "BEGIN; UPDATE added SET r = 'EU' WHERE id = 1");
            sync.start()
                    .awaitProgress(
                            "the table is awaited",
                            progress -> progress.definition().contains("added"));
            sync.awaitCheckpoints(2);
            Sql.execute(open, "COMMIT");
        }
        sync.catchUp();
        assertThat(sync.progress().copiedRows() - copied)
                .as("rows of three tables, one perhaps from the log")
                .isBetween(12L, 13L);
        assertThat(target.query("SELECT id FROM widened WHERE mark = 1 ORDER BY id"))
                .containsExactly("3", "6", "9");
        assertLacks(target, "removed");
        target.execute("ALTER TABLE widened DROP mark");

        Stream.of("widened", "untouched", "narrowed", "added")
                .forEach(table ->
                        source.execute("UPDATE %1$s SET r = 'UK' WHERE id = 3; UPDATE %1$s SET r = 'EU' WHERE id = 2"
                                .formatted(table)));
        Map<String, TableContents> now = sync.catchUp().stop().contents();
        now.put("narrowed", new TableContents(List.of("id", "n", "r"), source.rows("narrowed", "id, n, r", EU)));
        TableContents.assertHeldBy(target, now);
        Backups.succeed("verify", sync.backupPath());
        assertRestores(Goal.NEWEST, now);
        assertRestores(before, earlier);
    }

    @Test
    void recopyMendsOneTableOrAllOfThemWithoutState() {
        Stream.of("first", "second").forEach(this::create);
        sync.table("first", EU)
                .table("second", EU)
                .backup(Map.of())
                .start()
                .catchUp()
                .stop();
        Stream.of("first", "second").forEach(table -> target.execute("UPDATE %s SET n = 0".formatted(table)));

        sync.startRecopying("first").catchUp().stop();
        assertThat(sync.difference("first", "*")).isEmpty();
        assertThat(sync.difference("second", "*")).isNotEmpty();

        assertThat(Cli.runHere("check", sync.file(), "--recopy").output())
                .containsPattern("first again, because --recopy")
                .containsPattern("second again, because --recopy");

        Folders.delete(sync.stateDirectory());
        source.execute("DELETE FROM first WHERE id = 3; UPDATE first SET r = 'EU' WHERE id = 1");
        sync.startRecopying().catchUp().awaitCheckpoints(2).crash();
        source.execute("UPDATE second SET r = 'US' WHERE id = 6");
        sync.start();
        assertCurrent();
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void readersNeverSeeATableEmptiedOrHalfMergedThroughCrashes() {
        source.execute("CREATE TABLE big (%s)".formatted(COLUMNS));
        source.execute("INSERT INTO big SELECT n, CASE WHEN n % 3 = 0 THEN 'EU' ELSE 'US' END, n, '' FROM "
                + engine().series(90_000));
        sync.table("big", EU).backup(Map.of()).start().catchUp().stop();
        Set<Long> counts = ConcurrentHashMap.newKeySet();
        long copied = sync.progress().copiedRows();

        try (Load reader = new Load(
                sql -> counts.add(target.number(sql)), Duration.ofMillis(20), any -> "SELECT count(*) FROM big")) {
            sync.table("big", "r = 'US'")
                    .start()
                    .awaitProgress(
                            "it is awaited", progress -> progress.definition().contains("stale"))
                    .crash();
            sync.start()
                    .awaitProgress("it is copied", progress -> progress.copiedRows() > copied)
                    .crash();
            sync.start();
            assertCurrent();
        }
        assertThat(counts).contains(30_000L).isSubsetOf(30_000L, 60_000L);
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void awkwardNamesWorkEverywhere() {
        String table = engine().awkward("Order");
        String region = engine().awkward("Select");
        source.execute("CREATE TABLE %s (%s integer PRIMARY KEY, %s varchar(8))"
                .formatted(table, engine().awkward("Key"), region));
        source.execute("INSERT INTO %s VALUES (1, 'EU'), (2, 'US')".formatted(table));
        sync.table(table, region + " = 'EU'").backup(Map.of()).start().catchUp();
        source.execute("INSERT INTO %s VALUES (3, 'EU')".formatted(table));
        sync.catchUp().assertTargetEqualsSource();

        source.execute("ALTER TABLE %s ADD %s integer DEFAULT 1".formatted(table, engine().awkward("From")));
        source.execute("UPDATE %s SET %s = 'EU'".formatted(table, region));
        sync.catchUp().assertTargetEqualsSource();
        assertThat(Cli.runHere("verify", sync.file()).lastLine()).contains("in all 3 rows");
        TestDatabase restored = newTarget();
        new Restore(sync.stop().backupPath(), restored).run();
        sync.assertEqualsSource(restored);
    }

    @Test
    @Tag("long")
    void aBackupCanBeAddedAndDrillsCrossAnEdit() {
        Stream.of("first", "second").forEach(this::create);
        TestDatabase scratch = newTarget();
        sync.table("first", EU).start().catchUp().stop();
        sync.backup(Map.of()).startRecopying().catchUp();
        assertThat(Cli.runHere("drill", sync.file(), "--target", scratch.url()).lastLine())
                .isEqualTo("The drill passed.");

        sync.stop();
        source.execute("ALTER TABLE first DROP note");
        sync.table("second", EU).onTarget("on-drop", "drop").start().catchUp();

        assertThat(Cli.runHere("drill", sync.file(), "--target", scratch.url()).lastLine())
                .isEqualTo("The drill passed.");
        TableContents.assertHeldBy(scratch, sync.contents());
    }

    @Test
    @Tag("long")
    void aSavepointFromBeforeAnEditStillResumes() {
        create("orders");
        sync.table("orders", EU).backup(Map.of()).start().catchUp();
        Path before = Path.of(sync.savepoint());
        sync.stop().table("orders", "r = 'US'").start().catchUp();
        source.execute("UPDATE orders SET r = 'US' WHERE id = 3");
        sync.catchUp().stop();

        sync.table("orders", EU).start(new StateDirectory(sync.stateDirectory()), before);
        source.execute("UPDATE orders SET r = 'EU' WHERE id = 1");
        assertCurrent();
        sync.stop().table("orders", "r = 'UK'").startFromBackup(true);
        assertCurrent();
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    @Tag("long")
    void anEditOrDdlInTheMiddleOfTheFirstCopyIsFollowed() {
        for (String table : List.of("first", "second")) {
            source.execute("CREATE TABLE %s (%s)".formatted(table, COLUMNS));
            source.execute("INSERT INTO %s SELECT n, 'EU', n, '' FROM %s".formatted(table, engine().series(4000)));
            sync.table(table, EU);
        }
        sync.onSource("copy-rows-per-second", 1000).onTarget("on-drop", "drop").backup(Map.of());
        sync.start()
                .awaitProgress("the copy has begun", progress -> progress.copiedRows() > 0)
                .crash();
        sync.table("first", "n % 8 = 0").start();
        long copied = sync.awaitProgress("it has started", progress -> true)
                .progress()
                .copiedRows();
        sync.awaitProgress("the copy goes on", progress -> progress.copiedRows() > copied);
        source.execute("ALTER TABLE second DROP note");

        assertCurrent();
        // The job follows it by itself, as it must on a cluster, where nothing would submit another.
        assertThat(sync.retries()).isEmpty();
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }
}
