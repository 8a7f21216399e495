package io.penstock.tests.mysql;

import org.junit.jupiter.api.Tag;

import io.penstock.tests.conformance.ChainSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;

@Tag("long")
class MysqlChainTest extends ChainSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected int logEventsOfOneInsert() {
        return Servers.sharedMysql().isMariaDb() ? 4 : 5;
    }
}
