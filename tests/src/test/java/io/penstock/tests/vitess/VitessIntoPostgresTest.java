package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Case;
import io.penstock.tests.conformance.ConformanceSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessIntoPostgresTest extends ConformanceSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(true);
    }

    @Override
    protected List<Case> engineCases() {
        return PushdownCases.all();
    }

    @Override
    protected void prepare(TestDatabase source) {}
}
