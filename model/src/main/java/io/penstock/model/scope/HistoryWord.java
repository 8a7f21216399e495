package io.penstock.model.scope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.model.table.ColumnHistory;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table's {@link ColumnHistory}, as one word of a {@link TableRecord}. */
final class HistoryWord {
    static final String PREFIX = "@history-v1:";

    private HistoryWord() {}

    static String text(ColumnHistory history) {
        return PREFIX
                + history.past().stream()
                        .map(form -> entry(form.name(), form.type(), form.now()))
                        .collect(joining(","))
                + ":"
                + new TreeMap<>(history.fills())
                        .entrySet().stream()
                                .map(fill -> entry(fill.getKey(), fill.getValue()))
                                .collect(joining(","));
    }

    static ColumnHistory parse(String word) {
        String[] lists = word.split(":", -1);
        return new ColumnHistory(
                entries(lists[1])
                        .map(form -> new ColumnHistory.Past(form.get(0), form.get(1), form.get(2)))
                        .toList(),
                entries(lists[2]).collect(Collectors.toMap(fill -> fill.get(0), fill -> fill.get(1))));
    }

    private static String entry(String... parts) {
        return Arrays.stream(parts).map(part -> URLEncoder.encode(part, UTF_8)).collect(joining("="));
    }

    private static Stream<List<String>> entries(String list) {
        return Arrays.stream(list.split(",", -1))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Arrays.stream(entry.split("=", -1))
                        .map(part -> URLDecoder.decode(part, UTF_8))
                        .toList());
    }
}
