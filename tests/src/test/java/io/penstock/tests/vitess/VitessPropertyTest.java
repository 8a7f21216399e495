package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.PropertySuite;
import org.junit.jupiter.api.Tag;

/** More seeds than {@link VitessConformanceTest} runs. */
@Tag("long")
class VitessPropertyTest extends PropertySuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
