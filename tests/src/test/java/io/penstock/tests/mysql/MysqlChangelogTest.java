package io.penstock.tests.mysql;

import io.penstock.tests.conformance.ChangelogSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;

class MysqlChangelogTest extends ChangelogSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
