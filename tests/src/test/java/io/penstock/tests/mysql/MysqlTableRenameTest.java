package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.TableRenameSuite;
import io.penstock.tests.servers.Servers;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
public class MysqlTableRenameTest extends TableRenameSuite {
    @Override
    protected Engine engine() {
        return new MysqlTestEngine(Servers.sharedMysql());
    }

    @Test
    void oneStatementCanRenameATableAndAlterItsColumns() {
        create("app_first");
        sync.table("app_*", EU).start().catchUp();
        long copied = sync.progress().copiedRows();

        source.execute("ALTER TABLE app_first ADD more integer NOT NULL DEFAULT 7, RENAME TO app_second");
        moveRows("app_second");

        awaitTarget("app_second");
        assertThat(sync.progress().copiedRows()).isEqualTo(copied);
    }
}
