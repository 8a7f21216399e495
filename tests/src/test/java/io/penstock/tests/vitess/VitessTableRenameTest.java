package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTableRenameTest;
import org.junit.jupiter.api.Test;

class VitessTableRenameTest extends MysqlTableRenameTest {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected boolean readsRowsFromBeforeRename() {
        return false;
    }

    /** They hold only within each shard. */
    @Override
    protected void addUniqueness(String table, String... columns) {
        for (String column : columns) {
            target.execute("ALTER TABLE %s ADD UNIQUE (%s)".formatted(table, column));
        }
    }

    @Test
    void rowsThatATabletCanNoLongerDescribeAreCopied() {
        create("app_first");
        sync.table("app_*", EU).start().catchUp().stop();

        moveRows("app_first");
        source.execute(rename("app_first", "app_second"));
        sync.start();

        awaitTarget("app_second");
        assertLacks(target, "app_first");
        assertThat(sync.progress().definition()).contains("@copy=");
    }
}
