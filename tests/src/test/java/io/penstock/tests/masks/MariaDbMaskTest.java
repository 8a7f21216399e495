package io.penstock.tests.masks;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MariaDbMaskTest extends MysqlMaskTest {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMariaDb());
    }

    @Override
    protected String notNullGenerated() {
        return "STORED";
    }
}
