package io.penstock.tests.across;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A slow machine only makes a copy slower, so each test holds the rows that have come against the most that could have. */
class CopyLimitTest {
    private static final String DIGITS =
            "(SELECT 0 AS n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)";

    private TestDatabase source;
    private TestDatabase target;
    private Sync sync;

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void itCountsRowsThatDoNotMatchAndHoldsUpNeitherCheckpointsNorAStop() {
        create("postgres", "id integer PRIMARY KEY");
        limitedCopy();
    }

    @Test
    @Tag("long")
    void soItDoesOnMysql() {
        create("mysql", "id integer PRIMARY KEY");
        limitedCopy();
    }

    /** No index orders a DOUBLE as a comparison does, so the table is one chunk. */
    @Tag("long")
    @Test
    void aTableThatCannotBeCutIsReadSlowly() {
        create("mysql", "id double PRIMARY KEY");
        sync.wholeTable("orders").onSource("copy-rows-per-second", 1000);
        long startNanos = System.nanoTime();

        sync.start().catchUp().assertTargetEqualsSource();

        assertThat(10_000L).isLessThanOrEqualTo(allowed(1000, startNanos));
    }

    private void limitedCopy() {
        sync.table("orders", "n % 100 = 0").parallelism(3).onSource("copy-rows-per-second", 500);
        long startNanos = System.nanoTime();
        sync.start()
                .awaitProgress("some rows have come", progress -> progress.copiedRows() >= 5)
                .awaitCheckpoints(2);
        assertThat(Status.await(sync, "1h", "bottleneck", "limit").exitCode()).isOne();
        sync.stop();

        long read = target.number("SELECT max(id) FROM orders");
        assertThat(read).isLessThan(9900).isLessThanOrEqualTo(allowed(500, startNanos));
        assertThat(sync.stateDirectory().resolve("run-1/savepoints")).isNotEmptyDirectory();

        sync.onSource("copy-rows-per-second", 100_000).start().catchUp().assertTargetEqualsSource();
    }

    private static long allowed(long rowsPerSecond, long startNanos) {
        return rowsPerSecond + rowsPerSecond * TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) / 1000;
    }

    private void create(String engine, String key) {
        boolean postgres = engine.equals("postgres");
        source = postgres
                ? PostgresDatabase.source(Servers.sharedPostgres())
                : MysqlDatabase.source(Servers.sharedMysql());
        target = postgres
                ? PostgresDatabase.target(Servers.sharedPostgres())
                : MysqlDatabase.target(Servers.sharedMysql());
        source.execute("CREATE TABLE orders (%s, n integer)".formatted(key));
        source.execute(
                "INSERT INTO orders SELECT n, n FROM (SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n AS n FROM %1$s a, %1$s b, %1$s c, %1$s d) AS numbers"
                        .formatted(DIGITS));
        sync = new Sync(source, target);
    }
}
