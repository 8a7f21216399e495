package io.penstock.tests.mysql;

import io.penstock.tests.conformance.ColumnSuite;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MysqlColumnTest extends ColumnSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    /** A writer leaves a table so when it crashes between its DDL and the record of that. */
    @Test
    void aColumnWithANameFromInBetweenIsRenamedOnwards() {
        create("orders");
        start(sync.table("orders", EU));
        sync.stop();

        source.execute(
                "ALTER TABLE orders RENAME COLUMN note TO passing; ALTER TABLE orders RENAME COLUMN passing TO remark");
        target.execute("ALTER TABLE orders RENAME COLUMN note TO passing");
        sync.start();
        assertNotCopiedAgain();
    }
}
