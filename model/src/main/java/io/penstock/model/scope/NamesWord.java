package io.penstock.model.scope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A table's name or origin, and its columns', as one word of a {@link TableRecord}. Two colons keep it from passing for a field. */
record NamesWord(String table, Map<String, String> columns) {
    static NamesWord parse(String word) {
        String[] parts = word.split(":", -1);
        Map<String, String> columns = new HashMap<>();
        for (String pair : parts.length < 3 ? new String[0] : parts[2].split(",", -1)) {
            String[] sides = pair.split("=", -1);
            if (sides.length == 2) {
                columns.put(URLDecoder.decode(sides[0], UTF_8), URLDecoder.decode(sides[1], UTF_8));
            }
        }
        return new NamesWord(URLDecoder.decode(parts[1], UTF_8), columns);
    }

    static Stream<NamesWord> among(List<String> words, String prefix) {
        return words.stream().filter(word -> word.startsWith(prefix)).map(NamesWord::parse);
    }

    /** The prefix ends in the first colon. */
    String text(String prefix) {
        return new TreeMap<>(columns)
                .entrySet().stream()
                        .map(column -> URLEncoder.encode(column.getKey(), UTF_8) + "="
                                + URLEncoder.encode(column.getValue(), UTF_8))
                        .collect(joining(",", prefix + URLEncoder.encode(table, UTF_8) + ":", ""));
    }
}
