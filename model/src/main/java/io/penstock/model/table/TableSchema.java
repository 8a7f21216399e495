package io.penstock.model.table;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A source table.
 *
 * @param key the places in {@code columns} of the columns that identify a row
 */
public record TableSchema(TableName name, List<Column> columns, List<Integer> key) implements Serializable {
    public TableSchema {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
    }

    public List<Column> columnsAt(List<Integer> places) {
        return places.stream().map(columns::get).toList();
    }

    public List<Column> keyColumns() {
        return columnsAt(key);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Returns the columns that a generated one is computed from. Where the catalog does not list them, they are those that its expression names. */
    public List<Column> inputsOf(Column column) {
        Column.Generation generation = column.generation();
        if (generation == null) {
            return List.of();
        }
        String sql = generation.sql().toLowerCase(Locale.ROOT);
        Stream<Column> inputs = !generation.inputs().isEmpty()
                ? columnsAt(generation.inputs()).stream()
                : columns.stream()
                        // A generated column can read only the generated ones before it.
                        .filter(other -> other.generation() == null || columns.indexOf(other) < columns.indexOf(column))
                        .filter(other -> isNamedIn(sql, other));
        return inputs.filter(input -> !input.equals(column)).toList();
    }

    private static boolean isNamedIn(String sql, Column column) {
        String name = column.name().toLowerCase(Locale.ROOT).replace("`", "``");
        return Pattern.compile("(?<![\\w$])%s(?![\\w$(])".formatted(Pattern.quote(name)))
                .matcher(sql)
                .find();
    }

    /** The digest changes with everything that decides how the table's rows are read and compared. */
    public String digest() {
        List<String> parts = new ArrayList<>();
        for (Column column : columns) {
            Column.Generation generation = column.generation();
            parts.addAll(List.of(
                    column.name(),
                    column.type(),
                    Objects.toString(column.collation(), ""),
                    generation == null ? "" : generation.sql()));
        }
        keyColumns().forEach(column -> parts.add(column.name()));
        return Digest.hex(parts);
    }
}
