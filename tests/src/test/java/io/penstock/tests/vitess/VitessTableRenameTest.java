package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTableRenameTest;

class VitessTableRenameTest extends MysqlTableRenameTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected boolean readsRowsFromBeforeRename() {
        return false;
    }
}
