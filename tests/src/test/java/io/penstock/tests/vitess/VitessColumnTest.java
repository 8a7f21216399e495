package io.penstock.tests.vitess;

import io.penstock.tests.conformance.ColumnSuite;
import io.penstock.tests.conformance.Engine;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessColumnTest extends ColumnSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    /** A link must include the sharding key. */
    @Override
    protected String linkedColumn() {
        return "id";
    }

    @Override
    protected boolean streamsAcrossDrops() {
        return false;
    }
}
