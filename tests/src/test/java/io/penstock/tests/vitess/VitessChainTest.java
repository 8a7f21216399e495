package io.penstock.tests.vitess;

import io.penstock.tests.conformance.ChainSuite;
import io.penstock.tests.conformance.Engine;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessChainTest extends ChainSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }

    @Override
    protected int logEventsOfOneInsert() {
        return 4;
    }
}
