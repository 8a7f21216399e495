package io.penstock.tests.mysql;

import io.penstock.tests.conformance.ColumnSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlColumnTest extends ColumnSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
