package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlDdlTest;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessDdlTest extends MysqlDdlTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
