package io.penstock.tests.postgres;

import io.penstock.tests.conformance.ChainSuite;
import io.penstock.tests.conformance.Engine;

class PostgresChainTest extends ChainSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected int logEventsOfOneInsert() {
        return 3;
    }
}
