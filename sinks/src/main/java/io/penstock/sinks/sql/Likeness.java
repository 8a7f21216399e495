package io.penstock.sinks.sql;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.table.Column;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the first rows of a new copy with what a target holds. No log names a rename, and only this tells one from a drop. */
final class Likeness {
    private static final int MAX_ROWS = 200;

    private final TargetDatabase database;
    private final TableName table;
    private final TablePlan plan;
    private final Map<RowKey, Row> sample = new HashMap<>();

    /** The table is named as on the target. */
    Likeness(TargetDatabase database, TableName table, TablePlan plan, List<Row> first) {
        this.database = database;
        this.table = table;
        this.plan = plan;
        if (!plan.output().key().isEmpty()) {
            int step = Math.max(1, first.size() / MAX_ROWS);
            IntStream.iterate(0, index -> index < first.size(), index -> index + step)
                    .mapToObj(first::get)
                    .forEach(row -> sample.put(plan.keyOfOutputRow(row), row));
        }
    }

    /** Whether the table is empty, or has most of the rows that both have keys for, with most of their values. */
    boolean hasTheRows() throws SQLException {
        Map<String, Column> present = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        database.plain().columns(table).forEach(column -> present.put(column.name(), column));
        if (!holdsAny("true") || !plan.output().columnNames().stream().allMatch(present::containsKey)) {
            return !holdsAny("true");
        }
        List<Column> key = plan.output().keyColumns().stream()
                .map(column -> requireNonNull(present.get(column.name())))
                .toList();
        int alike = 0;
        for (Column column : plan.output().columns()) {
            alike += agrees(key, requireNonNull(present.get(column.name())), column)
                            .orElse(!holdsValues(requireNonNull(present.get(column.name()))))
                    ? 1
                    : 0;
        }
        return alike > key.size() + (plan.output().columns().size() - key.size()) / 2
                || alike == plan.output().columns().size();
    }

    /**
     * Whether most of the values that the target's column has for those rows are the source column's. Empty if it has none.
     *
     * @param key the target's columns for the plan's key
     */
    Optional<Boolean> agrees(List<Column> key, Column target, Column source) {
        int place = plan.output().columns().indexOf(source);
        int[] keyPlaces = IntStream.range(0, key.size()).toArray();
        List<Boolean> verdicts = new ArrayList<>();
        database.plain()
                .find(
                        new PlainTable(
                                table,
                                Stream.concat(key.stream(), Stream.of(target)).toList(),
                                Arrays.stream(keyPlaces).boxed().toList(),
                                null),
                        sample.keySet(),
                        held -> {
                            Row row = sample.get(RowKey.of(plan.id(), held.select(keyPlaces)));
                            if (row != null && held.hasValue(key.size())) {
                                verdicts.add(spelling(held.text(key.size())).equals(spelling(row.text(place))));
                            }
                        });
        return verdicts.isEmpty()
                ? Optional.empty()
                : Optional.of(2 * Collections.frequency(verdicts, true) >= verdicts.size());
    }

    boolean holdsValues(Column target) throws SQLException {
        return holdsAny(database.plain().quote(target.name()) + " IS NOT NULL");
    }

    private boolean holdsAny(String condition) throws SQLException {
        return !database.session()
                .queryAsIs(
                        "SELECT 1 FROM %s WHERE %s LIMIT 1"
                                .formatted(database.plain().quote(table), condition),
                        row -> true)
                .isEmpty();
    }

    /** Engines print booleans, fractions and JSON in their own ways. */
    private static String spelling(@Nullable String cell) {
        return String.valueOf(cell)
                .replaceFirst("^t$", "1")
                .replaceFirst("^f$", "0")
                .replaceAll("(\\.\\d*?)0+\\b", "$1")
                .replaceAll("[\\s.]", "");
    }
}
