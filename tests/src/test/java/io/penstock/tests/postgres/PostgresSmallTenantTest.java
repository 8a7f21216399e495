package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.SmallTenantSuite;

class PostgresSmallTenantTest extends SmallTenantSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String analyze(String table) {
        return "ANALYZE " + table;
    }
}
