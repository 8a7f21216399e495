package io.penstock.model.table;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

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

    /** Changes with everything that decides how the table's rows are read and compared. */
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
