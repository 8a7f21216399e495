package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Schema changes, each on a table of its own in one job: once as it runs, and once with the reader far behind. */
public abstract class DdlSuite extends RevisionFixture {
    private static final List<String> ON_EVERY_ENGINE = List.of(
            "ALTER TABLE $t ADD more integer",
            "ALTER TABLE $t ADD more integer NOT NULL DEFAULT 7",
            "ALTER TABLE $t DROP note",
            "ALTER TABLE $t DROP n; ALTER TABLE $t ADD n integer",
            "ALTER TABLE $t ADD more integer DEFAULT 7; UPDATE $t SET more = id; ALTER TABLE $t DROP more",
            "ALTER TABLE $t RENAME COLUMN note TO remark",
            "ALTER TABLE $t RENAME COLUMN n TO x; ALTER TABLE $t RENAME COLUMN note TO n; ALTER TABLE $t RENAME COLUMN x TO note",
            "TRUNCATE TABLE $t",
            "DROP TABLE $t; CREATE TABLE $t (id integer PRIMARY KEY, r varchar(8), other date)");

    /**
     * More cases, with {@code $t} for the table. What comes before a bar makes the table, in place of the usual one, and with
     * its columns.
     */
    protected abstract List<String> ownCases();

    protected abstract String rename(String table, String newName);

    @Test
    void everyChangeReachesTheTargetAFollowerAndARestore() {
        List<String> cases =
                Stream.concat(ON_EVERY_ENGINE.stream(), ownCases().stream()).toList();
        Map<String, String> running = prepare("running", cases);
        Map<String, String> behind = prepare("behind", cases);
        sync.onTarget("on-drop", "drop").backupEvery(50).start().catchUp();
        Goal first = Goal.window(Backups.windowOf(sync.backupPath(), sync.savepoint()));
        Map<String, TableContents> atFirst = sync.contents();
        TestDatabase followed = newTarget();

        try (Restore follower =
                new Restore(sync.backupPath(), followed).dropping().follow()) {
            running.forEach(this::alterBetweenWrites);
            awaitCurrent();
            running.keySet().forEach(table -> write(table, 3));
            assertCurrent();
            sync.crash();
            behind.forEach(this::alterBetweenWrites);
            sync.start().catchUp();
            behind.keySet().forEach(table -> write(table, 3));
            assertCurrent();
            sync.stop();
            awaitHeld(follower, followed, sync.contents());
        }

        Backups.succeed("verify", sync.backupPath());
        assertRestores(Goal.NEWEST, sync.contents());
        Backups.succeed("compact", sync.backupPath());
        assertRestores(Goal.NEWEST, sync.contents());
        assertRestores(first, atFirst);
    }

    @Test
    void aRenameNeedsNoConsentAndADropDoes() {
        create("app_old");
        create("app_gone");
        sync.table("app_*", EU).start().catchUp();
        target.execute("ALTER TABLE app_old ADD mark integer DEFAULT 1");

        source.execute("ALTER TABLE app_old RENAME COLUMN note TO remark");
        write("app_old", 3);
        sync.catchUp();
        source.execute(rename("app_old", "app_new"));
        write("app_new", 1);
        sync.catchUp();
        assertLacks(target, "app_old");
        assertThat(target.columns("app_new")).containsExactly("id", "r", "n", "remark", "mark");
        assertThat(target.rows("app_new", "id, r, remark", "1 = 1"))
                .isEqualTo(source.rows("app_new", "id, r, remark", EU));

        source.execute("ALTER TABLE app_new DROP n");
        sync.assertRefuses(ErrorCode.NEEDS_CONSENT, "the column n of");
        source.execute("DROP TABLE app_gone");
        write("app_new", 2);
        sync.onTarget("on-drop", "keep").start().catchUp();
        assertThat(target.columns("app_new")).contains("n");
        assertThat(target.query("SELECT id FROM app_gone")).hasSize(3);
        assertThat(target.rows("app_new", "id, r, remark", "1 = 1"))
                .isEqualTo(source.rows("app_new", "id, r, remark", EU));
    }

    @Test
    @Tag("long")
    void aRestoreReplacesAFollowersTablesWhateverColumnsTheyHadThen() {
        List.of("widened", "recopied").forEach(this::create);
        sync.table("widened", EU)
                .table("recopied", EU)
                .backup(Map.of())
                .start()
                .catchUp()
                .stop();
        TestDatabase followed = newTarget();
        try (Restore follower = new Restore(sync.backupPath(), followed).follow()) {
            awaitHeld(follower, followed, sync.contents());
        }

        sync.start().catchUp();
        source.execute("ALTER TABLE widened ADD extra integer; ALTER TABLE recopied ADD extra integer DEFAULT 1");
        source.execute(engine().retype("recopied", "n", "bigint"));
        source.execute("UPDATE widened SET extra = id");
        assertCurrent();
        sync.stop();

        new Restore(sync.backupPath(), followed).replacing().run();
        TableContents.assertHeldBy(followed, sync.contents());
    }

    @Test
    @Tag("long")
    void withFollowingOffItStopsUntilTheTableIsCopiedAgain() {
        create("orders");
        sync.table("orders", EU).stoppingAtDdl().start().catchUp();
        TableContents before = TableContents.of(target, "orders");

        source.execute(engine().retype("orders", "n", "bigint"));
        sync.assertRefuses(ErrorCode.SCHEMA_CHANGED, "--recopy");
        assertThat(TableContents.of(target, "orders")).isEqualTo(before);

        sync.startRecopying("orders");
        assertCurrent();
    }

    @Test
    @Tag("long")
    void aTableThatTheFileNamesIsRenamedOnceTheFileIs() {
        create("earlier");
        sync.table("earlier", EU).start().catchUp();
        target.execute("ALTER TABLE earlier ADD mark integer DEFAULT 1");

        source.execute(rename("earlier", "later"));
        sync.assertRefuses(ErrorCode.UNKNOWN_TABLE, "earlier");
        write("later", 1);
        sync.without("earlier").table("later", EU).start().catchUp();

        assertLacks(target, "earlier");
        target.execute("ALTER TABLE later DROP mark");
        assertCurrent();
    }

    private Map<String, String> prepare(String prefix, List<String> cases) {
        Map<String, String> changes = new LinkedHashMap<>();
        for (String text : cases) {
            String table = prefix + changes.size();
            String[] parts =
                    text.replace("$t", table).replace("$columns", COLUMNS).split(" \\| ");
            if (parts.length == 1) {
                create(table);
            } else {
                source.execute(parts[0]);
                fill(table);
            }
            sync.table(table, EU);
            changes.put(table, parts[parts.length - 1]);
        }
        return changes;
    }

    private void alterBetweenWrites(String table, String ddl) {
        write(table, 1);
        source.execute(ddl);
        write(table, 2);
    }

    /** One row comes, one enters, and one leaves. */
    private void write(String table, int round) {
        source.execute(
                "INSERT INTO %1$s (id, r) VALUES (1%2$d, 'EU'); UPDATE %1$s SET r = 'EU' WHERE id = %3$d; UPDATE %1$s SET r = 'US' WHERE id = %4$d"
                        .formatted(table, round, 3 * round - 2, round == 3 ? 11 : 3 * round));
    }
}
