package io.penstock.tests.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Restore;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A backup of the first release is kept from its source too. That server is gone, so a server here takes over its history. */
@Tag("long")
class ReleasedBackupSourceTest {
    private static final Path BACKUP =
            Cli.HOME.resolve("tests/src/test/resources/states/0.1/mysql/one_scope_savepoint/backup");

    @Test
    void aPromotedReplicaIsTheSourceAndItsOtherDatabasesAreNot() {
        try (MysqlServer server = Servers.newMysqlProper(Map.of())) {
            MysqlDatabase scratch = MysqlDatabase.target(server);
            String history =
                    Backups.manifest(BACKUP, 1).at("/end/position").asText().replace("gtid-v1:", "+");
            scratch.inOwnSession(
                    "SET GLOBAL gtid_purged = '%s'".formatted(history), "CREATE DATABASE one_scope_savepoint");
            MysqlDatabase source = new MysqlDatabase(server, "one_scope_savepoint");
            source.execute(
                    "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer, note varchar(20), big text)");
            source.execute("INSERT INTO orders (id, r) VALUES (2, 'US')");

            assertThat(Cli.run("restore", BACKUP, "--target", source.url(), "--replace")
                            .lastLine())
                    .startsWith("TARGET_IS_SOURCE: ");
            assertThat(source.query("SELECT id FROM orders")).containsExactly("2");
            new Restore(BACKUP, scratch).replacing().run();
            assertThat(scratch.query("SELECT id FROM orders ORDER BY id"))
                    .containsExactly("1", "2", "3", "6", "9", "12");
        }
    }
}
