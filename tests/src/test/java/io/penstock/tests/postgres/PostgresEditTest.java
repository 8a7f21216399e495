package io.penstock.tests.postgres;

import io.penstock.tests.conformance.EditSuite;
import io.penstock.tests.conformance.Engine;

class PostgresEditTest extends EditSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
