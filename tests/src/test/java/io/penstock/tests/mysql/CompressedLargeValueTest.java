package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that is not wanted is left out of the binlog's compressed forms too. */
@Tag("long")
class CompressedLargeValueTest extends MysqlFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itPasses(boolean mariaDb) {
        useSourceOn(own(
                mariaDb
                        ? Servers.newMariaDb(Map.of("max_allowed_packet", "1G", "log_bin_compress", "ON"))
                        : Servers.newMysqlProper(
                                Map.of("max_allowed_packet", "1G", "binlog_transaction_compression", "ON"))));
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, spare longblob, note varchar(300), n integer)");
        sync.table("orders", Map.of("exclude", List.of("spare")));
        try (Cli job =
                Cli.start(Map.of("PENSTOCK_JAVA_OPTS", "-Xmx192m -XX:TieredStopAtLevel=1"), "run", sync.file())) {
            job.awaitWhileRunning("the job is live", () -> job.output().contains("live"));
            source.execute("INSERT INTO orders VALUES (1, repeat('x', 200000000), 'one', NULL), (2, NULL, 'two', 0)");
            // This one stays too large when it is compressed.
            source.execute("SET group_concat_max_len = 100000000");
            source.execute("INSERT INTO orders SELECT 3, group_concat(random_bytes(1024)), 'three', 0 FROM "
                    + new MysqlTestEngine(source.server()).series(30_000));
            source.execute("UPDATE orders SET n = id");
            job.awaitWhileRunning(
                    "the rows arrive", () -> target.number("SELECT count(*) FROM orders WHERE n = id") == 3);
            assertThat(sync.difference("orders", "id, note, n")).isEmpty();
        }
    }
}
