package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.verify.CutoverSuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessCutoverTest extends CutoverSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected String sourceSerial() {
        return "integer AUTO_INCREMENT";
    }
}
