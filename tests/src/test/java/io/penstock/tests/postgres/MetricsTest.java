package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Metrics;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The metrics, read from Flink's REST API. They also show how seldom the source is asked. */
class MetricsTest extends PostgresFixture {
    private final Metrics metrics = new Metrics();

    /** A message each for the begin, the commit and every row. Postgres sends nothing for an empty transaction. */
    @Test
    void countRowsTransactionsAndEventsApart() {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY)");
        metrics.serveFrom(sync).wholeTable("orders").start().catchUp();

        source.execute("INSERT INTO orders VALUES (1)");
        metrics.awaitCounts(1, 1, 3);
        source.execute("INSERT INTO orders VALUES (2), (3), (4)");
        metrics.awaitCounts(4, 2, 8);
        source.execute("SELECT pg_current_xact_id()");
        source.execute("INSERT INTO orders VALUES (5)");
        metrics.awaitCounts(5, 3, 11);
    }

    @Test
    void countMovesReadBacksAndQuestions() throws IOException {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, big text); ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders VALUES (1, 'EU', ''), (2, 'US', repeat('x', 10000))
                """);
        metrics.serveFrom(sync).table("orders", "lower(r) = 'eu'").start().catchUp();

        source.execute(
                "INSERT INTO orders SELECT n, CASE WHEN n % 2 = 0 THEN 'EU' ELSE 'US' END FROM generate_series(101, 200) AS n");
        source.execute("UPDATE orders SET r = 'EU' WHERE id <= 2");
        source.execute("UPDATE orders SET r = 'US' WHERE id IN (1, 101)");
        sync.catchUp();

        Map<String, Long> expected = Map.of(
                "copiedRows",
                1L,
                "changes",
                104L,
                "transactions",
                3L,
                "logEvents",
                110L,
                "judgeQuestions",
                2L,
                "movesIn",
                51L,
                "movesStay",
                1L,
                "movesOut",
                1L,
                "movesNone",
                1L,
                "readBacks",
                1L);
        metrics.await(expected);
        assertThat(metrics.read().get("lagMillis")).isNotNegative();
        assertThat(Files.readString(Cli.HOME.resolve("docs/service.md")))
                .contains(metrics.read().keySet().stream()
                        .flatMap(name -> Stream.of(name.split("(?=Wait)")))
                        .toList());
    }
}
