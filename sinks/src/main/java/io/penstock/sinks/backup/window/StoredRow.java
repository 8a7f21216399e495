package io.penstock.sinks.backup.window;

import io.penstock.backup.parquet.Operation;
import io.penstock.model.row.Row;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.TablePlan;
import java.util.Arrays;

/** Gives a write the operation and the row that a changes file has for it. */
final class StoredRow {
    private StoredRow() {}

    static Operation operationOf(Element.Write write) {
        return write.row() == null ? Operation.DELETE : write.move() == Move.IN ? Operation.INSERT : Operation.UPDATE;
    }

    static Row of(TablePlan table, Element.Write write) {
        Row row = write.row();
        int size = table.output().columns().size();
        if (row != null) {
            return row.size() < size ? row.paddedTo(size) : row;
        }
        byte[][] cells = absent(size);
        Row key = write.key().values();
        for (int index = 0; index < key.size(); index++) {
            cells[table.output().key().get(index)] = key.cell(index);
        }
        return new Row(cells);
    }

    static Row ofTruncate(TablePlan table) {
        return new Row(absent(table.output().columns().size()));
    }

    private static byte[][] absent(int size) {
        byte[][] cells = new byte[size][];
        Arrays.fill(cells, Row.ABSENT);
        return cells;
    }
}
