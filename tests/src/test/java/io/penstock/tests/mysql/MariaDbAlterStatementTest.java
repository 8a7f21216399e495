package io.penstock.tests.mysql;

import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MariaDbAlterStatementTest extends AlterStatementTest {
    @BeforeEach
    void useMariaDb() {
        useSourceOn(Servers.sharedMariaDb());
    }
}
