package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.TablesSuite;
import io.penstock.tests.conformance.WholeDatabase;
import io.penstock.tests.mysql.MysqlTablesTest;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class VitessTablesTest extends TablesSuite {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Override
    protected String logOldRows(String table) {
        return "SET binlog_row_image = FULL";
    }

    @Override
    protected String countWaiting() {
        return MysqlTablesTest.COUNT_WAITING;
    }

    @Test
    void initPrintsAFileThatPassesCheck(@TempDir Path folder) {
        source.execute("CREATE TABLE app_keyed (id integer PRIMARY KEY); CREATE TABLE app_bare (id integer)");
        source.announceTables();
        assertThat(WholeDatabase.initAndCheck(folder, source.url()))
                .contains("app_keyed:  # key (id)", "app_bare: {copy-only: true}");
    }
}
