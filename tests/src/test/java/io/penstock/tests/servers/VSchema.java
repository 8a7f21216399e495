package io.penstock.tests.servers;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the VSchema of a sharded keyspace. */
final class VSchema {
    private VSchema() {}

    /** The marker names a vindex that no table uses, by which a reader can tell this VSchema from the last. */
    static String json(Map<String, List<String>> columnsByTable, Map<String, String> numbered, String marker) {
        Stream<String> single = Stream.of("xxhash", marker).map(name -> quote(name) + ": {\"type\": \"xxhash\"}");
        Stream<String> multiple = columnsByTable.values().stream()
                .map(List::size)
                .filter(count -> count > 1)
                .distinct()
                .map(VSchema::multicol);
        return "{\"sharded\": true, \"vindexes\": {%s}, \"tables\": {%s}}"
                .formatted(
                        Stream.concat(single, multiple).collect(joining(", ")),
                        Stream.concat(
                                        columnsByTable.entrySet().stream()
                                                .map(table -> table(
                                                        table.getKey(),
                                                        table.getValue(),
                                                        numbered.get(table.getKey()))),
                                        numbered.isEmpty()
                                                ? Stream.of()
                                                : Stream.of("\"ids\": {\"type\": \"sequence\", \"pinned\": \"00\"}"))
                                .collect(joining(", ")));
    }

    private static String multicol(int count) {
        return """
                "%s": {"type": "multicol", "params": {"column_count": "%d", "column_vindex": "%s"}}""".formatted(vindex(count), count, String.join(",", Collections.nCopies(count, "xxhash")));
    }

    private static String table(String name, List<String> columns, String numbered) {
        return "%s: {\"column_vindexes\": [{\"name\": \"%s\", \"columns\": [%s]}]%s}"
                .formatted(
                        quote(name),
                        vindex(columns.size()),
                        columns.stream().map(VSchema::quote).collect(joining(", ")),
                        numbered == null
                                ? ""
                                : ", \"auto_increment\": {\"column\": %s, \"sequence\": \"ids\"}"
                                        .formatted(quote(numbered)));
    }

    private static String vindex(int columnCount) {
        return columnCount == 1 ? "xxhash" : "multicol_" + columnCount;
    }

    private static String quote(String name) {
        return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
