package io.penstock.tests.mysql;

import io.penstock.tests.conformance.ChangelogSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlChangelogTest extends ChangelogSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }
}
