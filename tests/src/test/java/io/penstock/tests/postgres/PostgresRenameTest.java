package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RenameSuite;

class PostgresRenameTest extends RenameSuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String rename(String table, String newName) {
        return "ALTER TABLE %s RENAME TO %s".formatted(table, newName);
    }
}
