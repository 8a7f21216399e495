package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.PropertySuite;
import io.penstock.tests.servers.Servers;

class MysqlPropertyTest extends PropertySuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
