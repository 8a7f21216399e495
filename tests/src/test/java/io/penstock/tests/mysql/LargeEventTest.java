package io.penstock.tests.mysql;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An event that is of no use to the job may be larger than the job has room for. */
@Tag("long")
class LargeEventTest extends MysqlFixture {
    @Test
    void largeRowsOfOtherTablesArePassedOver() {
        useSourceOn(own(Servers.newMysqlProper(Map.of("max_allowed_packet", "256M"))));
        source.execute("""
                CREATE TABLE files (id integer PRIMARY KEY, n integer, body longblob);
                CREATE TABLE parents (id integer PRIMARY KEY, n integer, body longblob);
                CREATE TABLE orders (id integer PRIMARY KEY, parent integer, FOREIGN KEY (parent) REFERENCES parents (id) ON UPDATE CASCADE);
                INSERT INTO files VALUES (1, 0, aes_encrypt(repeat('x', 35000000), 'key'));
                SET block_encryption_mode = 'aes-128-cbc'; INSERT INTO files VALUES (2, 0, aes_encrypt(repeat('x', 40000000), 'key', random_bytes(16)));
                INSERT INTO parents SELECT id, n, body FROM files WHERE id = 1; INSERT INTO orders VALUES (1, 1)""");
        sync.wholeTable("orders");
        try (Cli job =
                Cli.start(Map.of("PENSTOCK_JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1"), "run", sync.file())) {
            job.awaitWhileRunning(
                    "the job is live",
                    () -> job.output().toLowerCase(Locale.ROOT).contains("live"));

            source.execute("UPDATE files SET n = 1 WHERE id = 1; INSERT INTO orders VALUES (2, 1)");
            source.execute("SET binlog_transaction_compression = ON");
            source.execute(
                    "INSERT INTO orders VALUES (3, 1); UPDATE files SET n = 1 WHERE id = 2; INSERT INTO orders VALUES (4, 1)");
            source.execute("SET binlog_transaction_compression = OFF");
            job.awaitWhileRunning("the rows arrive", () -> targetIds().size() == 4);

            source.execute("UPDATE parents SET id = 9");
            job.awaitWhileRunning(
                    "the cascade arrives", () -> sync.difference("orders", "*").isEmpty());
        }
    }
}
