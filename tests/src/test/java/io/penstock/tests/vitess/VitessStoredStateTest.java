package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.StoredStateSuite;

class VitessStoredStateTest extends StoredStateSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }

    @Override
    protected String engineName() {
        return "vitess";
    }
}
