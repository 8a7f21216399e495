package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.ScopesSuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessScopesTest extends ScopesSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
