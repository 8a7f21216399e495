package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rename is known from the source, by its numbers or its statements. What only looks like one needs consent. */
public abstract class RenameSuite extends RevisionFixture {
    protected abstract String rename(String table, String newName);

    @Test
    void aDropAndAnAddWithTheSameValuesAreNoRename() {
        source.execute("CREATE TABLE users (id integer PRIMARY KEY, r varchar(8), is_vip integer NOT NULL DEFAULT 0)");
        source.execute("INSERT INTO users (id, r) VALUES (1, 'EU'), (2, 'EU'), (3, 'EU')");
        sync.table("users", EU).start().catchUp();

        source.execute("ALTER TABLE users DROP is_vip, ADD is_blocked integer NOT NULL DEFAULT 0");

        Wait.until(
                "it stops, or goes on",
                () -> sync.hasEnded() || target.columns("users").contains("is_blocked"));
        assertThat(target.columns("users")).containsExactly("id", "r", "is_vip");
        sync.assertRefuses(ErrorCode.NEEDS_CONSENT, "the column is_vip of");
    }

    @Test
    @Tag("long")
    void aTableThatIsCopiedAndDroppedIsNoRename() {
        create("app_old");
        sync.table("app_*", EU).start().catchUp().stop();

        create("app_new");
        source.execute("DROP TABLE app_old");
        sync.start();

        Wait.until("it stops, or goes on", () -> sync.hasEnded() || !has(target, "app_old"));
        assertThat(target.query("SELECT id FROM app_old")).hasSize(3);
        sync.assertRefuses(ErrorCode.NEEDS_CONSENT, "app_old");
    }

    /** Each column's place on the target shows whether it is the same column. */
    @Test
    @Tag("long")
    void renamesAreFollowedWhateverBecomesOfTheValuesAlsoByAFollower() {
        List<String> tables =
                List.of("app_changed", "app_swapped", "app_reused", "app_twice", "app_added", "app_moved");
        tables.forEach(this::create);
        sync.table("app_*", EU).backupEvery(1).start().catchUp();
        sync.savepoint();
        TestDatabase followed = newTarget();
        try (Restore follower = new Restore(sync.backupPath(), followed).follow()) {
            source.execute("ALTER TABLE app_added ADD more integer; UPDATE app_added SET more = id");
            sync.catchUp().savepoint();
            follower.await(
                    "it has the column", () -> followed.columns("app_added").contains("more"));
            source.execute("ALTER TABLE app_added RENAME COLUMN more TO extra; UPDATE app_added SET extra = 0");
            source.execute("ALTER TABLE app_twice RENAME COLUMN n TO m");
            sync.await(
                            "the first rename arrives",
                            () -> target.columns("app_twice").contains("m"))
                    .catchUp()
                    .savepoint();
            follower.await(
                    "it has the first rename",
                    () -> followed.columns("app_twice").contains("m"));
        }
        source.execute("ALTER TABLE app_twice RENAME COLUMN m TO k");
        sync.await(
                        "the second rename arrives",
                        () -> target.columns("app_twice").contains("k"))
                .catchUp()
                .crash();

        source.execute("ALTER TABLE app_changed RENAME COLUMN note TO remark; UPDATE app_changed SET remark = 'other'");
        source.execute(
                "ALTER TABLE app_swapped RENAME COLUMN n TO x; ALTER TABLE app_swapped RENAME COLUMN note TO n; ALTER TABLE app_swapped RENAME COLUMN x TO note");
        source.execute("ALTER TABLE app_reused RENAME COLUMN n TO old_n; ALTER TABLE app_reused ADD n integer");
        source.execute("ALTER TABLE app_twice RENAME COLUMN k TO j");
        source.execute("ALTER TABLE app_moved RENAME COLUMN n TO m");
        source.execute(rename("app_moved", "app_there"));
        source.execute("UPDATE app_there SET m = -m, note = 'other'");
        sync.start().catchUp().savepoint();

        Map<String, TableContents> expected = new TreeMap<>();
        Stream.concat(tables.stream().limit(5), Stream.of("app_there"))
                .forEach(table -> expected.put(table, TableContents.of(source, table, EU)));
        try (Restore follower = new Restore(sync.backupPath(), followed).follow()) {
            awaitHeld(follower, followed, expected);
        }
        TableContents.assertHeldBy(target, expected);
        for (TestDatabase copy : List.of(target, followed)) {
            expected.keySet()
                    .forEach(table -> assertThat(copy.columns(table)).as(table).isEqualTo(source.columns(table)));
            assertLacks(copy, "app_moved");
        }
    }

    @Test
    @Tag("long")
    void aColumnThatIsDroppedToMakeWayForAnotherNeedsConsent() {
        create("orders");
        sync.table("orders", EU).start().catchUp();
        source.execute("ALTER TABLE orders DROP n; ALTER TABLE orders RENAME COLUMN note TO n");

        sync.assertRefuses(ErrorCode.NEEDS_CONSENT, "the column n of");
        sync.onTarget("on-drop", "keep").start().catchUp();

        assertThat(target.columns("orders")).containsExactly("id", "r", "n_dropped_1", "n");
        assertThat(target.rows("orders", "id, r, n", "1 = 1")).isEqualTo(source.rows("orders", "id, r, n", EU));
    }

    @Test
    @Tag("long")
    void aColumnThatWasKeptEarlierKeepsItsValuesWhenAnotherTakesItsName() {
        create("orders");
        sync.table("orders", EU).onTarget("on-drop", "keep").start().catchUp();
        List<String> kept = source.rows("orders", "id, n", EU + " AND id <> 3");
        source.execute("ALTER TABLE orders DROP n");
        source.execute("UPDATE orders SET note = 'later' WHERE id = 3");
        sync.catchUp();

        source.execute("ALTER TABLE orders RENAME COLUMN note TO n");

        Wait.patiently("the target has it all").untilAsserted(() -> {
            sync.catchUp();
            assertThat(target.columns("orders")).containsExactly("id", "r", "n_dropped_1", "n");
        });
        assertThat(target.rows("orders", "id, n_dropped_1", "id <> 3")).isEqualTo(kept);
        assertThat(target.rows("orders", "id, r, n", "1 = 1")).isEqualTo(source.rows("orders", "id, r, n", EU));
    }

    private static boolean has(TestDatabase database, String table) {
        try {
            return !database.columns(table).isEmpty();
        } catch (IllegalStateException missing) {
            return false;
        }
    }
}
