package io.penstock.tests.mysql;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;

/** The short pass on MariaDB. The long suite also runs everything else there. */
class MariaDbConformanceTest extends MysqlConformanceTest {
    @Override
    MysqlServer server() {
        return Servers.sharedMariaDb();
    }
}
