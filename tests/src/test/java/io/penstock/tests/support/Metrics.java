package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/** A job's metrics, read from Flink's REST API. */
public final class Metrics {
    private final int port = Ports.pick();

    public Sync serveFrom(Sync sync) {
        return sync.flink("rest.bind-port", port).flink("metrics.fetcher.update-interval", 50);
    }

    public void await(Map<String, Long> expected) {
        Wait.patiently("the metrics are fetched")
                .untilAsserted(() -> assertThat(read()).containsAllEntriesOf(expected));
    }

    public void awaitCounts(long changes, long transactions, long logEvents) {
        await(Map.of("changes", changes, "transactions", transactions, "logEvents", logEvents));
    }

    public Map<String, Long> read() throws IOException {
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
