package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlRenameTest;

class VitessRenameTest extends MysqlRenameTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
