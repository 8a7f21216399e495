package io.penstock.tests.postgres;

import io.penstock.tests.support.Wait;
import org.junit.jupiter.api.Test;

/** A table's copy that was not quick ends only with a checkpoint. */
class LongRecopyTest extends PostgresFixture {
    @Test
    void doesNotWaitForThePeriodicCheckpoint() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, n integer);
                INSERT INTO orders SELECT n, 'EU', n FROM generate_series(1, 20000) n
                """);
        // What counts as quick is a multiple of this timer.
        sync.flink("penstock.timing.retry", "1 ms").withoutPeriodicCheckpoints();
        sync.table("orders", "r = 'EU'").start().catchUp();

        source.execute("ALTER TABLE orders ALTER n TYPE integer USING n + 1");

        Wait.patiently("the target has the new values").untilAsserted(sync::assertTargetEqualsSource);
        sync.catchUp();
    }
}
