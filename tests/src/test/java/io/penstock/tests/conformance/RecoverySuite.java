package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Phase;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Crashes at the moments that have broken designs like ours. Every source must come through them. */
public abstract class RecoverySuite {
    private static final String COLUMNS = "(id integer PRIMARY KEY, r varchar(8), n integer, big text)";

    protected TestDatabase source;
    protected TestDatabase target;
    protected Sync sync;

    protected abstract Engine engine();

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
    void aCrashInTheMiddleOfAChunkLeavesNoStaleRow() throws SQLException {
        String unique = "CREATE TABLE early (id integer PRIMARY KEY, u varchar(8) UNIQUE)";
        source.execute(unique + "; INSERT INTO early VALUES (1, 'x'), (2, 'y')");
        target.execute(unique);
        source.execute("CREATE TABLE orders " + COLUMNS + "; INSERT INTO orders SELECT n, 'EU', 0, '' FROM "
                + engine().series(30_000));
        target.execute("CREATE TABLE orders " + COLUMNS);
        createWithLargeValue("late", "EU");
        sync.wholeTable("early").table("orders", "r = 'EU'").wholeTable("late");

        // One of the chunk's last rows holds the copy up after its first commit.
        try (Connection holder = engine().holdUpInsert(target, "orders", 29_999)) {
            sync.start()
                    .awaitProgress("part of the chunk is written", progress -> progress.copiedRows() > 1000)
                    .crash();
        }
        assertThat(target.query("SELECT id FROM orders WHERE id IN (5, 6)")).hasSize(2);

        source.execute("DELETE FROM orders WHERE id = 5; UPDATE orders SET r = 'US' WHERE id = 6");
        source.execute("UPDATE early SET u = 'z' WHERE id = 1; UPDATE early SET u = 'x' WHERE id = 2");
        // The chunk is read again with this row in it, and then the log inserts it.
        source.execute("INSERT INTO orders VALUES (30001, 'EU', 0, '')");
        source.execute("UPDATE late SET n = 1");
        source.execute("UPDATE orders SET n = 1");
        source.execute("DELETE FROM late");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    /** The copy is planned without the column, and then finds the row in the filter. The log's only value is in an insert outside it. */
    @Test
    void aColumnAddedDuringTheCopyIsFilledInARowThatMovesIn() {
        source.execute("CREATE TABLE early (id integer PRIMARY KEY); INSERT INTO early SELECT n FROM "
                + engine().series(2000));
        createWithLargeValue("late", "EU");
        sync.wholeTable("early").table("late", "r = 'EU'").onSource("copy-rows-per-second", 50);
        sync.start()
                .awaitProgress("the copy has begun", progress -> progress.copiedRows() > 0)
                .crash();

        source.execute("ALTER TABLE late ADD added text");
        source.execute(engine().omitWhenUnchanged("late", "added"));
        source.execute("INSERT INTO late VALUES (2, 'US', 0, '', %s)".formatted(engine().largeText("b")));
        source.execute("UPDATE late SET r = 'EU' WHERE id = 2");
        assertThat(target.query("SELECT id FROM late")).isEmpty();

        sync.onSource("copy-rows-per-second", 1_000_000).start().catchUp().assertTargetEqualsSource();
    }

    /** Splits are still being handed out while the job stops. */
    @Test
    @Tag("long")
    void aStopInTheMiddleOfTheCopyIsCleanAndCopiesNothingTwice() {
        for (int index = 0; index < 60; index++) {
            source.execute("CREATE TABLE t%1$d (id integer PRIMARY KEY); INSERT INTO t%1$d SELECT n FROM %2$s"
                    .formatted(index, engine().series(2000)));
            sync.table("t" + index, "id > 0");
        }

        for (int parallelism : List.of(3, 1, 2)) {
            long copied = sync.progress() == null ? 0 : sync.progress().copiedRows();
            sync.parallelism(parallelism).start();
            sync.awaitProgress(
                            "more is copied",
                            progress -> progress.copiedRows() > copied || progress.phase() == Phase.LIVE)
                    .stop();
        }

        sync.start().catchUp().assertTargetEqualsSource();
        assertThat(sync.progress().copiedRows()).isEqualTo(60 * 2000);
    }

    @Test
    void aReplayedReadBackThatNowHitsDoesNotHideTheMoveIn() {
        createWithLargeValue("orders", "US");
        sync.table("orders", "r = 'EU' OR big LIKE 'z%'")
                .withoutPeriodicCheckpoints()
                .start()
                .catchUp();

        source.execute("UPDATE orders SET n = 1");
        sync.catchUp().crash();
        source.execute("UPDATE orders SET r = 'EU'");

        sync.start().catchUp().assertTargetEqualsSource();
        assertThat(target.query("SELECT id FROM orders")).containsExactly("1");
    }

    @Test
    void aReplayedTransactionHasOneEffect() {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").withoutPeriodicCheckpoints().start().catchUp();
        source.execute("INSERT INTO orders VALUES (2, 'EU', 0, '')");
        sync.catchUp().crash();

        source.execute("INSERT INTO orders VALUES (3, 'EU', 0, '')");
        sync.start().catchUp().stop();
        source.execute("INSERT INTO orders VALUES (4, 'EU', 0, '')");

        sync.start().catchUp().assertTargetEqualsSource();
        assertThat(sync.progress().movedIn()).isEqualTo(3);
    }

    /** For rows that are read back while the log is behind. */
    @Test
    void aRowReadBackFromTheFutureDoesNotBreakAUniqueIndex() {
        createWithLargeValue("orders", "US");
        source.execute("INSERT INTO orders VALUES (2, 'EU', 7, ''); CREATE UNIQUE INDEX by_n ON orders (n)");
        source.execute("CREATE TABLE filler (id integer PRIMARY KEY)");
        target.execute("CREATE TABLE orders " + COLUMNS + "; CREATE UNIQUE INDEX by_n ON orders (n)");
        sync.table("orders", "r = 'EU'").wholeTable("filler").start().catchUp().stop();

        source.execute("UPDATE orders SET r = 'EU' WHERE id = 1");
        source.execute("INSERT INTO filler SELECT n FROM " + engine().series(50_000));
        source.execute("UPDATE orders SET n = 8 WHERE id = 2; UPDATE orders SET n = 7 WHERE id = 1");

        sync.start().catchUp().assertTargetEqualsSource();
    }

    /** It is larger than every buffer on its way, and a reader sees all of it or none. */
    @Test
    @Tag("long")
    void aLargeTransactionArrivesWhole() {
        source.execute("CREATE TABLE orders " + COLUMNS);
        sync.table("orders", "r = 'EU'").parallelism(3).start().catchUp();

        source.execute("INSERT INTO orders SELECT n, 'EU', n, repeat('x', 100) FROM " + engine().series(200_000));
        Set<Long> countsSeen = new TreeSet<>();
        sync.await("the rows arrive", () -> {
            countsSeen.add(target.number("SELECT count(*) FROM orders"));
            return countsSeen.contains(200_000L);
        });

        assertThat(countsSeen).isSubsetOf(0L, 200_000L);
        sync.assertTargetEqualsSource();
    }

    @Test
    void aPartialUpdateOfARowThatSomeoneDeletedIsRefused() {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").start().catchUp();
        target.execute("DELETE FROM orders");

        source.execute("UPDATE orders SET n = 1");

        sync.assertRefuses(ErrorCode.TARGET_DIVERGED, "(id)=(1)", "orders");
        assertThat(target.query("SELECT id FROM orders")).isEmpty();
    }

    @Test
    void aStartWithoutStateNeverReusesATargetThatHoldsRows() {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").start().catchUp().stop();

        Folders.delete(sync.stateDirectory());

        sync.start().assertRefuses(ErrorCode.TARGET_NOT_EMPTY, "--state-dir");
    }

    protected void createWithLargeValue(String table, String region) {
        source.execute("CREATE TABLE %s %s".formatted(table, COLUMNS));
        source.execute(engine().omitWhenUnchanged(table, "big"));
        source.execute("INSERT INTO %s VALUES (1, '%s', 0, %s)".formatted(table, region, engine().largeText("a")));
    }
}
