package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlSmallTenantTest;
import org.junit.jupiter.api.Tag;

@Tag("long")
class VitessSmallTenantTest extends MysqlSmallTenantTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }
}
