package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.events.EventSuite;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessEventsTest extends EventSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
