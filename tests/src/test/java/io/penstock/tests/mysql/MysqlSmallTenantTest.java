package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.SmallTenantSuite;
import io.penstock.tests.servers.Servers;

public class MysqlSmallTenantTest extends SmallTenantSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String analyze(String table) {
        return "ANALYZE TABLE " + table;
    }
}
