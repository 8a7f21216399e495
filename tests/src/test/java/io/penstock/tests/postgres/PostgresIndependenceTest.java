package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.IndependenceSuite;
import io.penstock.tests.support.Wait;

class PostgresIndependenceTest extends IndependenceSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected void awaitLogReleased() {
        String written = source.value("SELECT pg_current_wal_lsn()");
        Wait.until(
                "the slot moves on",
                () -> source.number(
                                "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '%s'"
                                        .formatted(written))
                        == 1);
    }
}
