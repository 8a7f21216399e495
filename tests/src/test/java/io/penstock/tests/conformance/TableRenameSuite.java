package io.penstock.tests.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.backup.chain.Goal;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A table that has only been renamed keeps its rows. One that takes another's place is copied. */
public abstract class TableRenameSuite extends RevisionFixture {
    /** From each name to the next of its pair, all at once. */
    protected String rename(String... names) {
        return IntStream.range(0, names.length / 2)
                .mapToObj(pair -> names[2 * pair] + " TO " + names[2 * pair + 1])
                .collect(joining(", ", "RENAME TABLE ", ""));
    }

    /** For a source whose unique indexes on these columns become plain ones on the target. */
    protected void addUniqueness(String table, String... columns) {}

    /** Vitess's tablets cannot read them once the table has lost its name. */
    protected boolean readsRowsFromBeforeRename() {
        return true;
    }

    @Test
    void aRenamedTableKeepsItsRowsInTheTargetTheBackupAndAFollower() {
        create("app_first");
        create("app_other");
        sync.table("app_*", EU).backupEvery(1).start().catchUp();
        Map<String, TableContents> atFirst = contentsOf("app_first", "app_other");
        Goal first = Goal.window(Backups.windowOf(sync.backupPath(), sync.savepoint()));
        long copied = sync.progress().copiedRows();
        TestDatabase followed = newTarget();
        try (Restore follower = new Restore(sync.backupPath(), followed).follow()) {
            awaitHeld(follower, followed, atFirst);
            source.execute(rename("app_first", "app_second"));
            moveRows("app_second");
            sync.catchUp();
            if (readsRowsFromBeforeRename()) {
                sync.crash();
            } else {
                sync.stop();
            }

            changeBeforeRename("app_second");
            source.execute(rename("app_second", "app_passing"));
            changeBeforeRename("app_passing");
            source.execute("ALTER TABLE app_passing RENAME TO app_third");
            source.execute("ALTER TABLE app_third RENAME COLUMN note TO remark");
            moveRows("app_third");
            sync.start();
            awaitTarget("app_third", "app_other");
            assertThat(sync.progress().copiedRows()).isEqualTo(copied);
            sync.savepoint();
            awaitHeld(follower, followed, contentsOf("app_third", "app_other"));
            assertThat(follower.progress().copiedRows()).isEqualTo(copied);

            create("app_first");
            moveRows("app_third");
            awaitTarget("app_first", "app_third", "app_other");
            assertThat(sync.progress().copiedRows()).isEqualTo(copied + 3);
            sync.savepoint();
            awaitHeld(follower, followed, contentsOf("app_first", "app_third", "app_other"));
        }
        assertLacks(target, "app_second");
        assertLacks(followed, "app_second");
        Verify.assertEqual(sync);
        assertRestores(Goal.NEWEST, contentsOf("app_first", "app_third", "app_other"));
        assertRestores(first, atFirst);
    }

    @Test
    @Tag("long")
    void aReplayFromBeforeARenameAndAStartFromTheBackupCopyNothing() {
        create("app_first");
        sync.table("app_*", EU)
                .backupEvery(1)
                .withoutPeriodicCheckpoints()
                .start()
                .catchUp()
                .stop();
        long copied = sync.progress().copiedRows();
        sync.start().catchUp();
        source.execute(rename("app_first", "app_second"));
        moveRows("app_second");
        awaitTarget("app_second");
        sync.crash();
        moveRows("app_second");
        sync.start();
        awaitTarget("app_second");
        source.execute(rename("app_second", "app_third"));
        moveRows("app_third");
        awaitTarget("app_third");
        assertThat(sync.stop().progress().copiedRows()).isEqualTo(copied);
        assertThat(Cli.runHere("backup", "compact", sync.backupPath()).exitCode())
                .isZero();
        assertRestores(Goal.NEWEST, contentsOf("app_third"));

        Folders.delete(sync.stateDirectory());
        moveRows("app_third");
        sync.startFromBackup(true);
        awaitTarget("app_third");
        source.execute(rename("app_third", "app_first"));
        moveRows("app_first");
        awaitTarget("app_first");
        assertThat(sync.progress().definition()).doesNotContain("@copy=");
        sync.savepoint();
        assertRestores(Goal.NEWEST, contentsOf("app_first"));
    }

    @Test
    @Tag("long")
    void aTableThatTheFileNamesGoesOnOnceTheFileDoesAndRenameKeepsItsPlace() {
        create("orders");
        sync.table("orders", EU).stoppingAtDdl().start().catchUp();
        long copied = sync.progress().copiedRows();
        source.execute(rename("orders", "purchases"));
        moveRows("purchases");
        sync.assertRefuses(ErrorCode.UNKNOWN_TABLE, "orders");

        sync.without("orders").table("purchases", Map.of("where", EU, "rename", "orders"));
        assertThat(check()).contains("renamed");
        sync.start().catchUp();

        assertThat(TableContents.of(target, "orders")).isEqualTo(TableContents.of(source, "purchases", EU));
        assertLacks(target, "purchases");
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
    }

    @Test
    @Tag("long")
    void linksGoOnThroughRenamesThatChangeTheOrderOfTheirTables() {
        create("app_a");
        source.execute(
                "CREATE TABLE app_b (id integer PRIMARY KEY, FOREIGN KEY (id) REFERENCES app_a (id) ON DELETE CASCADE)");
        source.execute("INSERT INTO app_b SELECT id FROM app_a");
        sync.table("app_a", EU)
                .tables("app_*: {related: true}")
                .start()
                .catchUp()
                .stop();
        long copied = sync.progress().copiedRows();
        if (readsRowsFromBeforeRename()) {
            source.execute("DELETE FROM app_a WHERE id = 9");
        }
        source.execute(rename("app_a", "app_z"));
        source.execute("UPDATE app_z SET r = 'EU' WHERE id = 1");
        sync.without("app_a").table("app_z", EU).start().catchUp();
        source.execute(rename("app_b", "app_y"));
        source.execute("DELETE FROM app_z WHERE id = 6");
        moveRows("app_z");

        Map<String, TableContents> expected = Map.of(
                "app_z", TableContents.of(source, "app_z", EU),
                "app_y", TableContents.of(source, "app_y", "id IN (SELECT id FROM app_z WHERE " + EU + ")"));
        awaitTarget(expected);
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
        Verify.assertEqual(sync);
    }

    @Test
    @Tag("long")
    void aTableThatTakesAnothersNameOrFilterIsCopied() {
        List.of("app_left", "app_right", "app_rebuilt", "app_filtered", "app_replacing", "app_us_other")
                .forEach(this::create);
        source.execute("UPDATE app_left SET note = 'left'");
        sync.table("app_*", EU)
                .table("app_us_*", "r = 'US'")
                .onTarget("on-drop", "drop")
                .backupEvery(1)
                .start()
                .catchUp();

        source.execute(rename("app_left", "app_aside", "app_right", "app_left", "app_aside", "app_right"));
        create("ghost");
        source.execute("UPDATE ghost SET note = 'ghost'");
        source.execute(rename("app_rebuilt", "gone", "ghost", "app_rebuilt"));
        source.execute(rename("app_filtered", "app_us_filtered"));
        moveRows("app_left");
        Map<String, TableContents> expected = contentsOf("app_left", "app_right", "app_rebuilt");
        expected.put("app_us_filtered", TableContents.of(source, "app_us_filtered", "r = 'US'"));
        awaitTarget(expected);
        sync.stop();

        create("app_taken");
        source.execute("UPDATE app_taken SET r = 'EU', note = 'never ours'");
        source.execute("DROP TABLE app_taken");
        source.execute(rename("app_replacing", "app_taken"));
        sync.start();
        expected.putAll(contentsOf("app_taken"));
        awaitTarget(expected);
        assertLacks(target, "app_filtered");
        assertLacks(target, "app_replacing");
        sync.savepoint();
        assertRestores(Goal.NEWEST, expected);
    }

    @Test
    @Tag("long")
    void scopesFollowOneRenameAndAFurtherOneTakesTheTableIn() {
        create("app_first");
        create("later_other");
        TestDatabase second = newTarget();
        TestDatabase third = newTarget();
        Path file = sync.wholeTable("app_*").file();
        Folders.write(file, """
                name: %s
                source: {url: "%s"}
                scopes:
                  eu: {tables: {"app_*": "r = 'EU'"}, target: {url: "%s"}}
                  us: {tables: {"app_*": "r = 'US'"}, target: {url: "%s"}}
                  later: {tables: {"*later*": "r = 'UK'"}, target: {url: "%s"}}
                """.formatted(sync.name(), source.url(), target.url(), second.url(), third.url()));
        try (Cli run = Cli.start("run", file)) {
            run.awaitWhileRunning(
                    "they are live",
                    () -> Cli.runHere("status", file, "--max-lag", "1m").exitCode() == 0);
            source.execute(rename("app_first", "app_later"));
            source.announceTables();
            moveRows("app_later");
            Map.of(target, "EU", second, "US", third, "UK").forEach((copy, region) -> {
                Map<String, TableContents> expected =
                        Map.of("app_later", TableContents.of(source, "app_later", "r = '%s'".formatted(region)));
                Wait.patiently(region + " has it all")
                        .untilAsserted(() -> assertThatCode(() -> TableContents.assertHeldBy(copy, expected))
                                .as(run.output())
                                .doesNotThrowAnyException());
            });
            for (String scope : List.of("eu", "us")) {
                assertThat(Cli.runHere("status", file, "--scope", scope, "--json")
                                .output())
                        .containsPattern("\"copiedRows\" ?: ?3\\b");
            }
        }
    }

    @Test
    @Tag("long")
    void theTargetsStructureGoesOnThroughARename() {
        create("app_parent");
        source.execute(
                "CREATE TABLE app_child (id integer PRIMARY KEY, parent integer, FOREIGN KEY (parent) REFERENCES app_parent (id))");
        source.execute("CREATE UNIQUE INDEX by_note ON app_parent (note)");
        sync.wholeTable("app_*").onTarget("create", "full").start().catchUp();
        long copied = sync.progress().copiedRows();

        source.execute(rename("app_parent", "app_mother", "app_child", "app_son"));
        source.execute("CREATE UNIQUE INDEX by_n ON app_mother (n)");
        source.execute("INSERT INTO app_son VALUES (1, 1)");
        awaitTarget(Map.of("app_son", TableContents.of(source, "app_son")));

        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
        addUniqueness("app_mother", "note", "n");
        Cli.Result cutover = Cli.runHere("cutover", sync.file());
        assertThat(cutover.output()).contains("The target is ready");
        List.of(
                        "app_son VALUES (2, 99)",
                        "app_mother VALUES (20, 'EU', 1, 'new')",
                        "app_mother VALUES (20, 'EU', 20, 'note 1')")
                .forEach(row -> assertThatThrownBy(() -> target.execute("INSERT INTO " + row))
                        .rootCause()
                        .hasMessageFindingMatch("(?i)duplicate|foreign key"));
    }

    /** Some rows leave the filter, with no sign in the log that they were in it, and others enter it. */
    protected void moveRows(String table) {
        source.execute("UPDATE %s SET r = CASE r WHEN 'EU' THEN 'US' WHEN 'US' THEN 'UK' ELSE 'EU' END WHERE id > 3"
                .formatted(table));
    }

    protected void awaitTarget(String... tables) {
        awaitTarget(contentsOf(tables));
    }

    protected void awaitTarget(Map<String, TableContents> expected) {
        Wait.patiently("the target has it all").untilAsserted(() -> {
            sync.catchUp();
            assertThatCode(() -> TableContents.assertHeldBy(target, expected)).doesNotThrowAnyException();
        });
        sync.catchUp();
    }

    private void changeBeforeRename(String table) {
        if (readsRowsFromBeforeRename()) {
            source.execute("UPDATE %s SET n = n + 10 WHERE id = 3".formatted(table));
        }
    }

    private Map<String, TableContents> contentsOf(String... tables) {
        Map<String, TableContents> contents = new TreeMap<>();
        Stream.of(tables).forEach(table -> contents.put(table, TableContents.of(source, table, EU)));
        return contents;
    }
}
