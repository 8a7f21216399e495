package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.ColumnMigrationTest;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessColumnMigrationTest extends ColumnMigrationTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected boolean streamsAcrossMoves() {
        return false;
    }
}
