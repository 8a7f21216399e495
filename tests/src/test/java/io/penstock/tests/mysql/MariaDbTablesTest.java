package io.penstock.tests.mysql;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MariaDbTablesTest extends MysqlTablesTest {
    @Override
    MysqlServer server() {
        return Servers.sharedMariaDb();
    }
}
