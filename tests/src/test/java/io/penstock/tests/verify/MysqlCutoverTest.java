package io.penstock.tests.verify;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlCutoverTest extends CutoverSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String sourceSerial() {
        return MysqlVerifyTest.SERIAL;
    }
}
