package io.penstock.tests.safety;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;

class PostgresWrongDatabaseTest extends WrongDatabaseSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
