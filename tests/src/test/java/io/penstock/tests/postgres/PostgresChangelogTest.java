package io.penstock.tests.postgres;

import io.penstock.tests.conformance.ChangelogSuite;
import io.penstock.tests.conformance.Engine;

class PostgresChangelogTest extends ChangelogSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
