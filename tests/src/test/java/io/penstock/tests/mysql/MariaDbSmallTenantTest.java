package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MariaDbSmallTenantTest extends MysqlSmallTenantTest {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMariaDb());
    }
}
