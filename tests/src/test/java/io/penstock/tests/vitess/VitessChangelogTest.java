package io.penstock.tests.vitess;

import io.penstock.tests.conformance.ChangelogSuite;
import io.penstock.tests.conformance.Engine;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessChangelogTest extends ChangelogSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }
}
