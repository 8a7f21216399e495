package io.penstock.tests.mysql;

import org.junit.jupiter.api.Tag;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RecoverySuite;
import io.penstock.tests.servers.Servers;

@Tag("long")
class MysqlRecoveryTest extends RecoverySuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
