package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.PropertySuite;

class PostgresPropertyTest extends PropertySuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
