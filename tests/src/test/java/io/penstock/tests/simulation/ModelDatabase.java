package io.penstock.tests.simulation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The source: every state that it has had, and the log between them. It is the oracle too. */
final class ModelDatabase {
    static final List<String> TABLES = List.of("a", "b", "c", ModelTable.KEYLESS);
    static final int REGIONS = 4;

    private static final int KEYS = 14;

    /** What the log holds. The rows are null but for a change, and before is null for an insert, after for a delete. */
    record Event(Kind kind, String table, Map<String, String> before, Map<String, String> after) {}

    enum Kind {
        CHANGE,
        TRUNCATE,
        NEW_COLUMN,
        REWRITE
    }

    /** A transaction, and the tables after it. */
    record Commit(List<Event> events, Map<String, ModelTable> tables, long millis) {}

    private final Random random;
    private final SimulatedTime time;
    private final List<Commit> commits = new ArrayList<>();
    private final Set<String> everInRegion = new HashSet<>();
    private final int changesPerTruncate;
    private int visible;
    private int nextValue;

    ModelDatabase(Random random, SimulatedTime time) {
        this.random = random;
        this.time = time;
        this.changesPerTruncate = random.nextInt(4) == 0 ? 12 : 200;
        Map<String, ModelTable> tables = new TreeMap<>();
        for (String name : TABLES) {
            ModelTable table = new ModelTable(
                    name, List.of(ModelTable.KEY, ModelTable.REGION, ModelTable.LARGE, "small"), 0, new TreeMap<>());
            random.ints(KEYS, 0, KEYS).forEach(key -> table.rows().put(key, newRow(table, key)));
            tables.put(name, table);
        }
        append(List.of(), tables);
    }

    int head() {
        return commits.size() - 1;
    }

    /** A commit is in the log before queries can see it. */
    int visible() {
        return visible;
    }

    void showUpTo(int commit) {
        visible = Math.max(visible, commit);
    }

    Commit commit(int number) {
        return commits.get(number);
    }

    ModelTable table(String name, int at) {
        return commits.get(at).tables().get(name);
    }

    /** The source's own answer to the filter. */
    List<Map<String, String>> select(String table, String filter, int at) {
        return table(table, at).select(filter);
    }

    boolean hasEverMatched(String table, String key, String filter) {
        return IntStream.range(0, REGIONS)
                .anyMatch(region -> everInRegion.contains(table + " " + key + " " + region)
                        && ModelTable.matches(filter, Map.of(ModelTable.REGION, Integer.toString(region))));
    }

    void commitRows() {
        Map<String, ModelTable> tables = new TreeMap<>(commit(head()).tables());
        List<Event> events = new ArrayList<>();
        for (int left = random.nextInt(4); left > 0; left--) {
            ModelTable table = tables.get(anyChangingTable());
            SortedMap<Integer, Map<String, String>> rows = new TreeMap<>(table.rows());
            events.add(random.nextInt(changesPerTruncate) == 0 ? truncate(table, rows) : change(table, rows));
            tables.put(table.name(), table.withRows(rows));
        }
        append(events, tables);
    }

    void commitDdl() {
        Map<String, ModelTable> tables = new TreeMap<>(commit(head()).tables());
        ModelTable table = tables.get(anyChangingTable());
        Kind kind = random.nextBoolean() ? Kind.NEW_COLUMN : Kind.REWRITE;
        List<String> columns = new ArrayList<>(table.columns());
        SortedMap<Integer, Map<String, String>> rows = new TreeMap<>(table.rows());
        if (kind == Kind.NEW_COLUMN) {
            columns.add("added" + columns.size());
        } else {
            rows.replaceAll((key, row) -> newRow(table, key));
        }
        // Some DDL changes values and leaves the catalog as it was.
        tables.put(
                table.name(),
                new ModelTable(
                        table.name(),
                        columns,
                        table.revision() + (kind == Kind.REWRITE && random.nextBoolean() ? 1 : 0),
                        rows));
        append(List.of(new Event(kind, table.name(), null, null)), tables);
        showUpTo(head());
    }

    private String anyChangingTable() {
        return TABLES.get(random.nextInt(5) / 2);
    }

    private static Event truncate(ModelTable table, SortedMap<Integer, Map<String, String>> rows) {
        rows.clear();
        return new Event(Kind.TRUNCATE, table.name(), null, null);
    }

    private Event change(ModelTable table, SortedMap<Integer, Map<String, String>> rows) {
        int key = random.nextInt(KEYS);
        int freeKey = random.nextInt(KEYS);
        Map<String, String> before = rows.remove(key);
        Map<String, String> after = before == null ? newRow(table, key) : new TreeMap<>(before);
        switch (before == null ? -1 : random.nextInt(8)) {
            case -1 -> {}
            case 0 -> after = null;
            case 1 -> after.put(ModelTable.KEY, Integer.toString(rows.containsKey(freeKey) ? key : freeKey));
            case 2, 3, 4 -> after.put(ModelTable.REGION, Integer.toString(random.nextInt(REGIONS)));
            default ->
                after.put(
                        table.columns().get(2 + random.nextInt(table.columns().size() - 2)),
                        Integer.toString(++nextValue));
        }
        if (after != null) {
            rows.put(Integer.valueOf(after.get(ModelTable.KEY)), after);
            remember(table, after);
        }
        return new Event(Kind.CHANGE, table.name(), before, after);
    }

    private Map<String, String> newRow(ModelTable table, int key) {
        Map<String, String> row = new TreeMap<>();
        table.columns().forEach(column -> row.put(column, Integer.toString(++nextValue)));
        row.put(ModelTable.KEY, Integer.toString(key));
        row.put(ModelTable.REGION, Integer.toString(random.nextInt(REGIONS)));
        remember(table, row);
        return row;
    }

    private void remember(ModelTable table, Map<String, String> row) {
        everInRegion.add(table.name() + " " + row.get(ModelTable.KEY) + " " + row.get(ModelTable.REGION));
    }

    private void append(List<Event> events, Map<String, ModelTable> tables) {
        commits.add(new Commit(events, tables, time.epochMillis()));
        events.forEach(event -> Trace.tell(() -> "Source %d: %s".formatted(head(), event)));
    }
}
