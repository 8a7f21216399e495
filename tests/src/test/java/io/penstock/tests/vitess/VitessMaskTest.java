package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.masks.MaskSuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessMaskTest extends MaskSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected String json() {
        return "json";
    }
}
