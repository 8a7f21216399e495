package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.ScopesSuite;

class PostgresScopesTest extends ScopesSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }
}
