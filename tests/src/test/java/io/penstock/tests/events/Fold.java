package io.penstock.tests.events;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.support.NamedRows;
import io.penstock.tests.support.TestDatabase;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The tables that a consumer builds from events. It fails at one that does not follow from those before it, as a repeated or a lost event does not. */
public final class Fold {
    private final Map<String, Map<JsonNode, JsonNode>> tables = new HashMap<>();

    public static Fold of(List<Event> events) {
        Fold fold = new Fold();
        events.forEach(fold::apply);
        return fold;
    }

    public void apply(Event event) {
        Map<JsonNode, JsonNode> rows = tables.computeIfAbsent(event.table(), any -> new HashMap<>());
        JsonNode held = event.op().equals("d") ? rows.remove(event.key()) : rows.put(event.key(), event.after());
        boolean follows = event.op().matches("[rc]")
                ? held == null && event.before().isNull()
                : held != null && isPartOf(event.key(), event.before()) && isPartOf(event.before(), held);
        if (!follows || event.op().equals("d") != event.after().isNull()) {
            throw new AssertionError("%s does not follow from the row %s".formatted(event, held));
        }
    }

    public Collection<JsonNode> rows(String table) {
        return tables.getOrDefault(table, Map.of()).values();
    }

    /** For integers, decimals and text, which are spelled as SQL prints them. */
    public void assertEquals(String table, TestDatabase source, String query) {
        assertThat(rows(table).stream()
                        .map(row -> text(row.propertyStream()
                                .filter(cell -> !cell.getValue().isNull())
                                .map(cell ->
                                        Map.entry(cell.getKey(), cell.getValue().asText()))))
                        .sorted()
                        .toList())
                .as(table)
                .isEqualTo(NamedRows.of(source, query).stream()
                        .map(row -> text(row.entrySet().stream().filter(cell -> cell.getValue() != null)))
                        .sorted()
                        .toList());
    }

    private static String text(Stream<Map.Entry<String, String>> cells) {
        return cells.map(Object::toString).sorted().collect(joining(", "));
    }

    private static boolean isPartOf(JsonNode part, JsonNode whole) {
        return part.propertyStream().allMatch(cell -> cell.getValue().equals(whole.get(cell.getKey())));
    }
}
