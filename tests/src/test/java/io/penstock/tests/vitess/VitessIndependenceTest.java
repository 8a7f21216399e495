package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.IndependenceSuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessIndependenceTest extends IndependenceSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
