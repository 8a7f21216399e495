package io.penstock.tests.mysql;

import io.penstock.tests.conformance.ChainSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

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
