package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.StoredStateSuite;

class PostgresStoredStateTest extends StoredStateSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String engineName() {
        return "postgres";
    }

    @Override
    protected void prepareSource() {
        source.execute("SELECT pg_create_logical_replication_slot('penstock_stored', 'pgoutput')");
    }
}
