package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RecoverySuite;
import io.penstock.tests.servers.Servers;

class MysqlRecoveryTest extends RecoverySuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
