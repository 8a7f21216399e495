package io.penstock.tests.vitess;

import io.penstock.tests.conformance.EditSuite;
import io.penstock.tests.conformance.Engine;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessEditTest extends EditSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
