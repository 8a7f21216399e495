package io.penstock.tests.simulation;

import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Literal;
import io.penstock.model.filter.Operator;
import io.penstock.model.row.Row;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.ColumnHistory;
import io.penstock.model.table.Origins;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One table at one commit. A row is its values by their columns' names, and lacks those that are NULL.
 *
 * @param revision rises with each DDL that changes its columns' types
 * @param loose some of the columns, by their names
 */
record ModelTable(
        String name,
        List<String> columns,
        Map<String, LooseColumn> loose,
        int revision,
        SortedMap<Integer, Map<String, String>> rows) {
    static final String KEY = "id";
    static final String REGION = "region";
    /** The log can leave it out of an update that does not change it. */
    static final String LARGE = "large";

    /** It has no key, and no changes, and is copied once. */
    static final String KEYLESS = "keyless";

    private static final Map<String, Integer> REGIONS_BY_FILTER = new ConcurrentHashMap<>();
    private static final Pattern TERM = Pattern.compile("region (%?)= (\\d)");

    /** A filter is terms joined by OR: {@code region = N}, which Java can judge, or {@code region %= N}, which is true of every second region. */
    static boolean matches(String filter, Map<String, String> row) {
        int region = Integer.parseInt(row.get(REGION));
        return filter == null || (REGIONS_BY_FILTER.computeIfAbsent(filter, ModelTable::regionsOf) >> region & 1) == 1;
    }

    private static int regionsOf(String filter) {
        return TERM.matcher(filter)
                .results()
                .mapToInt(term -> (term.group(1).isEmpty() ? 0b1 : 0b101) << Integer.parseInt(term.group(2)))
                .reduce(0, (one, other) -> one | other);
    }

    static String anyFilter(Random random) {
        return random.nextInt(5) == 0
                ? "region %= " + random.nextInt(2)
                : "region = " + random.nextInt(ModelDatabase.REGIONS);
    }

    static String filterOf(TablePlan plan) {
        return plan.filter() == null ? null : plan.filter().sql();
    }

    /** Rows that a destination has had with those columns, after DDL that has left this history and these columns. */
    static Map<String, String> alter(
            Map<String, String> row, List<String> had, ColumnHistory history, List<String> columns) {
        Map<String, String> altered = new TreeMap<>(history.fills());
        had.forEach(column -> altered.compute(history.nameNow(column), (same, fill) -> row.get(column)));
        altered.keySet().retainAll(columns);
        return altered;
    }

    static Row toRow(Map<String, String> values, List<String> columns) {
        return new Row(
                columns.stream().map(column -> Row.cellOf(values.get(column))).toArray(byte[][]::new));
    }

    /** The row's cells, over what was there before. */
    static Map<String, String> toValues(Row row, List<String> columns, Map<String, String> before) {
        Map<String, String> values = new TreeMap<>(before);
        for (int place = 0; place < row.size(); place++) {
            if (row.isNull(place)) {
                values.remove(columns.get(place));
            } else if (row.hasValue(place)) {
                values.put(columns.get(place), row.text(place));
            }
        }
        return values;
    }

    ModelTable withRows(SortedMap<Integer, Map<String, String>> others) {
        return new ModelTable(name, columns, loose, revision, others);
    }

    /** Its rows as they would be if nothing but the DDL had happened that leads to the other's columns. */
    ModelTable withColumnsOf(ModelTable later) {
        SortedMap<Integer, Map<String, String>> converted = new TreeMap<>(rows);
        converted.replaceAll((key, row) -> convert(row, later));
        return later.withRows(converted);
    }

    /** One of its rows, or null, with the other's columns. */
    Map<String, String> convert(Map<String, String> row, ModelTable later) {
        if (row == null || loose.equals(later.loose)) {
            return row;
        }
        Map<String, String> converted = new TreeMap<>(row);
        converted.keySet().removeAll(loose.keySet());
        later.loose.forEach((column, now) -> {
            String old = nameOf(later.originOf(column));
            converted.compute(column, (same, none) -> old == null ? now.fill() : row.get(old));
        });
        return converted;
    }

    /** Null if it has no column of that origin. */
    String nameOf(String origin) {
        return columns.stream()
                .filter(column -> originOf(column).equals(origin))
                .findAny()
                .orElse(null);
    }

    String originOf(String column) {
        return loose.containsKey(column) ? Integer.toString(loose.get(column).number()) : column;
    }

    /** As an engine that numbers its columns gives them. */
    Origins origins() {
        return new Origins(name, columns.stream().collect(Collectors.toMap(column -> column, this::originOf)));
    }

    List<Map<String, String>> select(String filter) {
        return rows.values().stream().filter(row -> matches(filter, row)).toList();
    }

    SortedMap<Integer, Map<String, String>> within(Row after, Row upTo) {
        return rows.subMap(
                after == null ? Integer.MIN_VALUE : Integer.parseInt(after.text(0)) + 1,
                upTo == null ? Integer.MAX_VALUE : Integer.parseInt(upTo.text(0)) + 1);
    }

    List<Column> describe() {
        return columns.stream()
                .map(column -> loose.containsKey(column)
                        ? describeLoose(column)
                        : new Column(
                                column,
                                ValueKind.INTEGER,
                                "integer" + revision,
                                null,
                                PortableType.of(PortableType.Family.INTEGER, 32),
                                !column.equals(KEY),
                                false,
                                null))
                .toList();
    }

    private Column describeLoose(String column) {
        int size = loose.get(column).size();
        return new Column(
                column,
                ValueKind.EXACT_TEXT,
                "text" + size,
                null,
                PortableType.of(PortableType.Family.TEXT, size),
                true,
                false,
                null);
    }

    /** Whether a query by the plan can read it. */
    boolean isAsPlanned(TablePlan plan) {
        return hasRevisionOf(plan) && columns.containsAll(plan.source().columnNames());
    }

    boolean isExactlyAsPlanned(TablePlan plan) {
        return describe().equals(plan.source().columns());
    }

    boolean hasRevisionOf(TablePlan plan) {
        return plan.source().columns().get(0).type().equals("integer" + revision);
    }

    TablePlan plan(ModelNames names, String filter) {
        Condition condition = filter == null || filter.contains("%")
                ? new Condition.Opaque()
                : new Condition.Compare(
                        columns.indexOf(REGION),
                        Operator.EQUAL,
                        Literal.of(ValueKind.INTEGER, Operator.EQUAL, filter.substring(filter.length() - 1))
                                .orElseThrow());
        return new TablePlan(
                "model",
                new TableSchema(names.of(name), describe(), name.equals(KEYLESS) ? List.of() : List.of(0)),
                IntStream.range(0, columns.size()).boxed().toList(),
                filter == null ? null : new Filter(filter, List.of(columns.indexOf(REGION)), condition),
                Map.of());
    }
}
