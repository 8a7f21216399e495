package io.penstock.tests.mysql;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

/** On MariaDB, whichever version of MySQL the suite runs on. */
@Tag("long")
class MariaDbConformanceTest extends MysqlConformanceTest {
    @Override
    MysqlServer server() {
        return Servers.sharedMariaDb();
    }
}
