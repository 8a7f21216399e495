package io.penstock.tests.events;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import java.io.IOException;
import java.io.UncheckedIOException;

/** One event as a consumer gets it. The table is its name in the event, without the schema. */
public record Event(JsonNode key, JsonNode value) {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    public static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Event ofLine(String line) {
        JsonNode value = parse(line);
        return new Event(value.get("key"), value);
    }

    public String table() {
        return value.get("source").get("table").asText();
    }

    public String op() {
        return value.get("op").asText();
    }

    public JsonNode before() {
        return value.get("before");
    }

    public JsonNode after() {
        return value.get("after");
    }

    /** As in "u orders 7". */
    public String summary() {
        return "%s %s %s"
                .formatted(
                        op(), table(), key.valueStream().map(JsonNode::asText).collect(joining(",")));
    }
}
