package io.penstock.tests.verify;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;

class PostgresCutoverTest extends CutoverSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String sourceSerial() {
        return "serial";
    }
}
