package io.penstock.tests.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a command was not told of, it leaves alone. */
class UnseenRowsTest {
    private static final String ORDERS = "CREATE TABLE orders (id integer PRIMARY KEY); INSERT INTO orders VALUES (1)";

    @Test
    void replaceDoesNotCoverATableThatAPatternBringsInLater() {
        TestDatabase source = PostgresDatabase.source(Servers.sharedPostgres());
        TestDatabase target = PostgresDatabase.target(Servers.sharedPostgres());
        source.execute(ORDERS);
        target.execute("CREATE TABLE late (id integer PRIMARY KEY); INSERT INTO late VALUES (7)");
        try (Sync sync = new Sync(source, target).wholeTable("*")) {
            sync.startReplacing().catchUp();
            source.execute("CREATE TABLE late (id integer PRIMARY KEY)");
            sync.assertRefuses(ErrorCode.TARGET_NOT_EMPTY, "late");
            assertThat(target.query("SELECT id FROM late")).containsExactly("7");
        } finally {
            source.release();
            target.release();
        }
    }

    @Test
    void removeNoticesAJobThatWritesOnlyABackup(@TempDir Path elsewhere) {
        TestDatabase source = MysqlDatabase.source(Servers.sharedMysql());
        source.execute(ORDERS);
        try (Sync sync =
                new Sync(source, source).wholeTable("orders").withoutTarget().backup(Map.of())) {
            sync.start().catchUp();
            assertThat(Cli.runHere("remove", sync.file(), "--state-dir", elsewhere)
                            .lastLine())
                    .startsWith("ALREADY_RUNNING: ");
        } finally {
            source.release();
        }
    }
}
