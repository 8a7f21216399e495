package io.penstock.tests.mysql;

import io.penstock.tests.conformance.PropertySuite;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Test;

/** The short pass on MariaDB. The long suite also runs everything else there. */
class MariaDbConformanceTest extends MysqlConformanceTest {
    @Override
    MysqlServer server() {
        return Servers.sharedMariaDb();
    }

    @Test
    void oneRandomRun() {
        PropertySuite.run(engine(), 4);
    }
}
