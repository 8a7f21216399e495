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
import java.util.stream.Stream;

/** The source: every state that it has had, and the log between them. It is the oracle too. */
final class ModelDatabase {
    static final List<String> TABLES = List.of("a", "b", "c", ModelTable.KEYLESS);
    static final int REGIONS = 4;

    private static final int KEYS = 14;

    /** What the log holds. The rows are null but for a change, and before is null for an insert, after for a delete. */
    record Event(
            Kind kind,
            String table,
            Map<String, String> before,
            Map<String, String> after,
            ModelReferences.Reference cascaded) {
        Event(Kind kind, String table, Map<String, String> before, Map<String, String> after) {
            this(kind, table, before, after, null);
        }
    }

    enum Kind {
        CHANGE,
        TRUNCATE,
        /** What a reader can tell of a cascade. Its rows have only the foreign key. */
        CASCADE,
        NEW_COLUMN,
        /** Other DDL that changes no value. */
        ALTER,
        REWRITE,
        /** The table has got another name, or by chance the same. */
        RENAME
    }

    /** A transaction, and the tables after it. */
    record Commit(List<Event> events, Map<String, ModelTable> tables, long millis) {}

    /** Null in a database whose tables have nothing to do with each other. */
    final ModelReferences references;

    /** Whether its plans say which column is which, and its log's reader goes by the catalog, as on Postgres. */
    final boolean numbersColumns;

    final ModelNames names = new ModelNames();

    private final int keys;
    private final Random random;
    private final SimulatedTime time;
    private final List<Commit> commits = new ArrayList<>();
    private final Set<String> everInRegion = new HashSet<>();
    private final int changesPerTruncate;
    private int visible;
    private int nextValue;
    private int nextColumn;

    ModelDatabase(Random random, SimulatedTime time) {
        this.random = random;
        this.time = time;
        this.numbersColumns = random.nextBoolean();
        this.changesPerTruncate = random.nextInt(4) == 0 ? 12 : 200;
        this.references = random.nextBoolean() ? new ModelReferences(random) : null;
        this.keys = references == null ? KEYS : 3 + random.nextInt(KEYS - 5);
        List<String> columns = new ArrayList<>(List.of(ModelTable.KEY, ModelTable.REGION, ModelTable.LARGE, "small"));
        columns.addAll(references == null ? List.of() : ModelReferences.COLUMNS);
        Map<String, ModelTable> tables = new TreeMap<>();
        for (String name : TABLES) {
            ModelTable table =
                    new ModelTable(name, columns, Map.of("small", new LooseColumn(0, 10, null)), 0, new TreeMap<>());
            random.ints(keys, 0, keys).forEach(key -> table.rows().put(key, newRow(table, key)));
            tables.put(name, table);
        }
        mend(tables, new ArrayList<>());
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
            Map<String, ModelTable> tried = new TreeMap<>(tables);
            ModelTable table = tables.get(anyChangingTable());
            SortedMap<Integer, Map<String, String>> rows = new TreeMap<>(table.rows());
            Event event = random.nextInt(changesPerTruncate) == 0 ? truncate(table, rows) : change(table, rows);
            tried.put(table.name(), table.withRows(rows));
            List<Event> cascades =
                    references != null && references.isImmediate ? references.cascade(tried, event) : List.of();
            if (cascades != null) {
                tables = tried;
                events.add(event);
                events.addAll(cascades);
            }
        }
        mend(tables, events);
        append(events, tables);
    }

    void commitDdl() {
        commitDdl(List.of(Kind.NEW_COLUMN, Kind.REWRITE, Kind.ALTER).get(random.nextInt(3)));
    }

    void commitDdl(Kind kind) {
        Map<String, ModelTable> tables = new TreeMap<>(commit(head()).tables());
        ModelTable table = tables.get(anyChangingTable());

        if (kind == Kind.REWRITE) {
            SortedMap<Integer, Map<String, String>> rows = new TreeMap<>(table.rows());
            rows.replaceAll((key, row) -> rewritten(table, row));
            // Some DDL changes values and leaves the catalog as it was.
            tables.put(
                    table.name(),
                    new ModelTable(
                            table.name(), table.columns(), table.loose(), table.revision() + random.nextInt(2), rows));
        } else {
            tables.put(table.name(), table.withColumnsOf(altered(table, kind == Kind.NEW_COLUMN)));
        }
        append(List.of(new Event(kind, table.name(), null, null)), tables);
        Trace.tell(() ->
                "Its columns are now " + new TreeMap<>(tables.get(table.name()).loose()));
        showUpTo(head());
    }

    void commitRename() {
        String table = anyChangingTable();
        names.rename(table, random);
        append(
                List.of(new Event(Kind.RENAME, table, null, null)),
                commit(head()).tables());
        Trace.tell(() -> "Its name is now " + names.of(table));
        showUpTo(head());
    }

    /** Adds, renames, widens or drops a column. A new name has at times been another column's. */
    private ModelTable altered(ModelTable table, boolean addsEmpty) {
        List<String> columns = new ArrayList<>(table.columns());
        Map<String, LooseColumn> loose = new TreeMap<>(table.loose());
        nextColumn++;
        String name = loose.containsKey("small") || random.nextInt(3) > 0 ? "added" + nextColumn : "small";
        String chosen = loose.isEmpty() ? null : List.copyOf(loose.keySet()).get(random.nextInt(loose.size()));
        switch (addsEmpty || chosen == null ? 0 : random.nextInt(4)) {
            case 0 -> {
                columns.add(name);
                loose.put(name, new LooseColumn(nextColumn, 10, addsEmpty ? null : Integer.toString(++nextValue)));
            }
            case 1 -> {
                columns.set(columns.indexOf(chosen), name);
                loose.put(name, loose.remove(chosen));
            }
            case 2 -> loose.put(chosen, loose.get(chosen).widened());
            default -> {
                columns.remove(chosen);
                loose.remove(chosen);
            }
        }
        return new ModelTable(table.name(), columns, loose, table.revision(), table.rows());
    }

    private String anyChangingTable() {
        return TABLES.get(references == null ? random.nextInt(5) / 2 : random.nextInt(3));
    }

    /** Satisfies the deferred keys: by giving an orphan its parent, by deleting it, or by taking its reference away. */
    private void mend(Map<String, ModelTable> tables, List<Event> events) {
        for (int tries = 0; references != null && references.anyOrphan(tables).isPresent(); tries++) {
            ModelReferences.Reference key =
                    references.anyOrphan(tables).orElseThrow().getKey();
            Map<String, String> orphan =
                    references.anyOrphan(tables).orElseThrow().getValue();
            int wanted = ModelReferences.valueOf(orphan, key.columns()).get(0);
            boolean addsParent = tries < 20
                    && random.nextBoolean()
                    && !tables.get(key.parent()).rows().containsKey(wanted);
            ModelTable table = tables.get(addsParent ? key.parent() : key.child());
            Map<String, String> after = addsParent ? newRow(table, wanted) : new TreeMap<>(orphan);
            if (!addsParent) {
                after.remove(key.columns().get(0));
                after = after.containsKey(ModelTable.KEY) && random.nextInt(3) > 0 ? after : null;
            }
            SortedMap<Integer, Map<String, String>> rows = new TreeMap<>(table.rows());
            Map<String, String> stored = after;
            rows.compute(addsParent ? wanted : Integer.parseInt(orphan.get(ModelTable.KEY)), (same, before) -> stored);
            tables.put(table.name(), table.withRows(rows));
            events.add(new Event(Kind.CHANGE, table.name(), addsParent ? null : orphan, after));
        }
    }

    /** What foreign keys rest on stays. */
    private Map<String, String> rewritten(ModelTable table, Map<String, String> row) {
        Map<String, String> after = newRow(table, Integer.parseInt(row.get(ModelTable.KEY)));
        if (references != null) {
            Stream.concat(Stream.of(ModelTable.REGION), ModelReferences.COLUMNS.stream())
                    .forEach(column -> after.compute(column, (same, value) -> row.get(column)));
        }
        return after;
    }

    private static Event truncate(ModelTable table, SortedMap<Integer, Map<String, String>> rows) {
        rows.clear();
        return new Event(Kind.TRUNCATE, table.name(), null, null);
    }

    private Event change(ModelTable table, SortedMap<Integer, Map<String, String>> rows) {
        int key = random.nextInt(keys);
        int freeKey = random.nextInt(keys);
        Map<String, String> before = rows.remove(key);
        Map<String, String> after = before == null ? newRow(table, key) : new TreeMap<>(before);
        switch (before == null ? -1 : random.nextInt(8)) {
            case -1 -> {}
            case 0 -> after = null;
            case 1 -> after.put(ModelTable.KEY, Integer.toString(rows.containsKey(freeKey) ? key : freeKey));
            case 2, 3 -> give(after, ModelTable.REGION);
            case 4 -> give(after, references == null ? ModelTable.REGION : "up");
            default ->
                give(
                        after,
                        table.columns().get(2 + random.nextInt(table.columns().size() - 2)));
        }
        if (after != null) {
            rows.put(Integer.valueOf(after.get(ModelTable.KEY)), after);
        }
        return new Event(Kind.CHANGE, table.name(), before, after);
    }

    private Map<String, String> newRow(ModelTable table, int key) {
        Map<String, String> row = new TreeMap<>();
        table.columns().forEach(column -> give(row, column));
        row.put(ModelTable.KEY, Integer.toString(key));
        return row;
    }

    private void give(Map<String, String> row, String column) {
        if (ModelReferences.COLUMNS.contains(column)) {
            references.point(row, column, keys);
        } else {
            row.put(column, Integer.toString(column.equals(ModelTable.REGION) ? random.nextInt(REGIONS) : ++nextValue));
        }
    }

    private void remember(String table, Map<String, String> row) {
        everInRegion.add(table + " " + row.get(ModelTable.KEY) + " " + row.get(ModelTable.REGION));
    }

    private void append(List<Event> events, Map<String, ModelTable> tables) {
        tables.values().stream()
                .filter(table -> commits.isEmpty()
                        || table.rows() != table(table.name(), head()).rows())
                .forEach(table -> table.rows().values().forEach(row -> remember(table.name(), row)));
        events.stream()
                .filter(event -> event.kind() == Kind.CHANGE && event.after() != null)
                .forEach(event -> remember(event.table(), event.after()));
        commits.add(new Commit(events, tables, time.epochMillis()));
        events.forEach(event -> Trace.tell(() -> "Source %d: %s".formatted(head(), event)));
    }
}
