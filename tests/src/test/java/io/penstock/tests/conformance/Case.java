package io.penstock.tests.conformance;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** One table of the conformance job: how it starts, its filter, and the changes of each round. */
public final class Case {
    private static final AtomicInteger COUNT = new AtomicInteger();

    final String table;
    final String title;
    final List<String> setUp = new ArrayList<>();
    final List<String> targetSetUp = new ArrayList<>();
    final List<String> rounds = new ArrayList<>();
    final Map<String, Object> settings = new LinkedHashMap<>();
    String columns = "*";
    boolean isOfValues;

    /** In the SQL, {@code $t} stands for the table. */
    public Case(String title, String... sourceSetUp) {
        this("case_" + COUNT.incrementAndGet(), title, List.of(sourceSetUp));
    }

    public Case(String table, String title, List<String> sourceSetUp) {
        this.table = table;
        this.title = title;
        sourceSetUp.forEach(sql -> setUp.add(expand(sql)));
    }

    /**
     * Values of one type under a filter on them. They are copied, then inserted through the log, then moved from row to
     * row; some must match and some not.
     */
    public static Case filter(String type, String where, String... values) {
        return ofValues(type + ": " + where, type, values).where(where);
    }

    /** Values of one type that must arrive exactly, through the copy and through the log. */
    public static Case ofValues(String title, String type, String... values) {
        int count = values.length;
        Case each =
                new Case(title, "CREATE TABLE $t (id integer PRIMARY KEY, v %s)".formatted(type), insert(0, values));
        each.isOfValues = true;
        return each.then(insert(count, values))
                .then(IntStream.range(0, count)
                        .mapToObj(index ->
                                "UPDATE $t SET v = %s WHERE id = %d".formatted(values[(index + 1) % count], index))
                        .collect(joining("; ")))
                .then("DELETE FROM $t WHERE id >= " + count);
    }

    public Case where(String filter) {
        settings.put("where", expand(filter));
        return this;
    }

    /** Sets {@code columns} or {@code exclude}, and what the source must then be asked for. */
    public Case choosing(String key, List<String> names, String selected) {
        settings.put(key, names);
        columns = selected;
        return this;
    }

    public Case alsoAtFirst(String sql) {
        setUp.add(expand(sql));
        return this;
    }

    public Case onTarget(String... sql) {
        Arrays.stream(sql).map(this::expand).forEach(targetSetUp::add);
        return this;
    }

    /** Adds a round. The target is compared with the source after each. */
    public Case then(String sql) {
        rounds.add(expand(sql));
        return this;
    }

    private static String insert(int firstId, String... values) {
        return IntStream.range(0, values.length)
                .mapToObj(index -> "INSERT INTO $t VALUES (%d, %s)".formatted(firstId + index, values[index]))
                .collect(joining("; "));
    }

    private String expand(String sql) {
        return sql.replace("$t", table);
    }
}
