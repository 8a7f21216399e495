package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RenameSuite;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;

@Tag("long")
public class MysqlRenameTest extends RenameSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Override
    protected String rename(String table, String newName) {
        return "RENAME TABLE %s TO %s".formatted(table, newName);
    }
}
