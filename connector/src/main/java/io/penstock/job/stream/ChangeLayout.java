package io.penstock.job.stream;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableSchema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * What a change must carry of its table, so that it can still be read when the table has changed.
 *
 * @param key the places of the key's columns
 */
public record ChangeLayout(String table, List<String> columns, List<PortableType.Family> families, List<Integer> key)
        implements Serializable {
    public static ChangeLayout of(TableSchema table) {
        return new ChangeLayout(
                table.name().toString(),
                table.columnNames(),
                table.columns().stream()
                        .map(column -> column.portable().family())
                        .toList(),
                table.key());
    }

    /** Every cell but the key's is absent. */
    public Row rowOf(RowKey rowKey) {
        Row values = rowKey.values();
        byte[][] cells = new byte[columns.size()][];
        Arrays.fill(cells, Row.ABSENT);
        for (int index = 0; index < key.size(); index++) {
            cells[key.get(index)] = values.cell(index);
        }
        return new Row(cells);
    }
}
