package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.copy.CopySuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessCopyTest extends CopySuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
