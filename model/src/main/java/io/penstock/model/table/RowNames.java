package io.penstock.model.table;

import static java.util.stream.Collectors.joining;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** How messages name a row. */
public final class RowNames {
    private RowNames() {}

    /** Names a key that is as the source has it, as in {@code (id)=(7)}. A masked column's value is left out. */
    public static String of(TablePlan table, RowKey key) {
        return of(table, key, table.concealment().secret());
    }

    /** Names a row of delivered columns that is as the source has it, by its key if it has one. */
    public static String of(TablePlan table, Row row) {
        return table.output().key().isEmpty() ? "a row" : "the row " + of(table, table.keyOfOutputRow(row));
    }

    /** Names a key that is as the destinations have it, and so is masked already. */
    public static String ofStored(TablePlan table, RowKey key) {
        return of(table, key, Set.of());
    }

    /** Names a row that is as the destinations have it. */
    public static String ofStored(TablePlan table, Row row) {
        return table.output().key().isEmpty() ? "a row" : "the row " + ofStored(table, table.keyOfOutputRow(row));
    }

    private static String of(TablePlan table, RowKey key, Set<String> secret) {
        Row values = key.values();
        List<String> names =
                table.source().keyColumns().stream().map(Column::name).toList();
        return IntStream.range(0, values.size())
                .mapToObj(place -> secret.contains(names.get(place)) ? "masked" : values.text(place))
                .collect(joining(", ", "(%s)=(".formatted(String.join(", ", names)), ")"));
    }
}
