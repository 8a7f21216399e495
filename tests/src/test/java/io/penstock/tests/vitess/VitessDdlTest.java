package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlDdlTest;

class VitessDdlTest extends MysqlDdlTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
