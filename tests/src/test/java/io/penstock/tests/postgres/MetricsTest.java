package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The metrics, read from Flink's REST API. They also show how seldom the source is asked. */
class MetricsTest extends PostgresFixture {
    private final int port = Ports.pick();

    @Test
    void countMovesReadBacksAndQuestions() throws IOException {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, big text); ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders VALUES (1, 'EU', ''), (2, 'US', repeat('x', 10000))
                """);
        sync.table("orders", "lower(r) = 'eu'")
                .flink("rest.bind-port", port)
                .flink("metrics.fetcher.update-interval", 50)
                .start()
                .catchUp();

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
        Wait.patiently("the metrics are fetched")
                .untilAsserted(() -> assertThat(metrics()).containsAllEntriesOf(expected));
        assertThat(metrics().get("lagMillis")).isNotNegative();
        assertThat(Files.readString(Cli.HOME.resolve("docs/operations.md")))
                .contains(metrics().keySet());
    }

    private Map<String, Long> metrics() throws IOException {
        String job = "/jobs/" + get("/jobs").at("/jobs/0/id").asText();
        String vertex = job + "/vertices/" + get(job).at("/vertices/0/id").asText() + "/metrics";
        Map<String, Long> values = new HashMap<>();
        for (String id : get(vertex).findValuesAsText("id")) {
            if (id.contains(".penstock.")) {
                values.put(
                        id.substring(id.lastIndexOf('.') + 1),
                        get(vertex + "?get=" + id).at("/0/value").asLong());
            }
        }
        return values;
    }

    private JsonNode get(String path) throws IOException {
        try (InputStream body = URI.create("http://" + Ports.LOOPBACK + ":" + port + path)
                .toURL()
                .openStream()) {
            return new ObjectMapper().readTree(body);
        }
    }
}
