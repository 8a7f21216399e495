package io.penstock.backup.parquet;

import io.penstock.model.row.Row;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Short ways to make columns, rows and files. */
final class Fixtures {
    /** Stands for an absent cell in {@link #row}. */
    static final String ABSENT = "<absent>";

    static final PortableType TEXT = PortableType.of(Family.TEXT);
    static final PortableType BIGINT = PortableType.of(Family.INTEGER, 64);

    private Fixtures() {}

    static PortableType decimal(int precision, int scale) {
        return new PortableType(Family.DECIMAL, precision, scale);
    }

    static Column column(String name, PortableType type) {
        // The files depend on nothing but the name and the portable type.
        return new Column(name, ValueKind.values()[0], "unused", null, type, true, false, null);
    }

    static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    static Row row(String... texts) {
        return new Row(Arrays.stream(texts)
                .map(text -> ABSENT.equals(text) ? Row.ABSENT : Row.cellOf(text))
                .toArray(byte[][]::new));
    }

    static byte[] rowsFile(List<Column> columns, List<Row> rows) {
        RowsWriter writer = new RowsWriter(columns, Map.of());
        rows.forEach(writer::add);
        return writer.finish();
    }

    static byte[] changesFile(List<Column> columns, List<StoredChange> changes) {
        ChangesWriter writer = new ChangesWriter(columns, Map.of());
        changes.forEach(writer::add);
        return writer.finish();
    }

    static byte[] commitsFile(List<StoredCommit> commits) {
        CommitsWriter writer = new CommitsWriter(Map.of());
        commits.forEach(writer::add);
        return writer.finish();
    }

    static <T> List<T> all(Iterator<T> iterator) {
        List<T> all = new ArrayList<>();
        iterator.forEachRemaining(all::add);
        return all;
    }
}
