package io.penstock.backup.parquet;

import io.penstock.backup.parquet.layout.EnumSpelling;
import io.penstock.backup.parquet.layout.FileKind;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.page.ColumnChunkWriter;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Builds a file of a table's changes. */
public final class ChangesWriter extends ParquetBuffer {
    private static final byte[][] OPERATION_WORDS = Arrays.stream(Operation.values())
            .map(operation -> Row.cellOf(EnumSpelling.of(operation)))
            .toArray(byte[][]::new);

    private final FileBuilder file;
    private final CellsWriter cells;
    private final ColumnChunkWriter ordinals;
    private final ColumnChunkWriter commits;
    private final ColumnChunkWriter operations;
    private final ColumnChunkWriter absentNames;

    public ChangesWriter(List<Column> columns, Map<String, String> labels) {
        FileLayout layout = FileLayout.of(FileKind.CHANGES, columns);
        file = new FileBuilder(layout, labels);
        cells = new CellsWriter(layout, file);
        ordinals = file.chunk(layout.ordinal().leaf());
        commits = file.chunk(layout.commit().leaf());
        operations = file.chunk(layout.operation().leaf());
        absentNames = file.chunk(layout.absent().leaf());
    }

    /** A truncate's row may have no cells at all, which stands for all being absent. */
    public void add(StoredChange change) {
        Row row = change.row();
        if (change.operation() != Operation.TRUNCATE || row.size() > 0) {
            cells.add(row);
        }
        ordinals.addLong(change.ordinal());
        commits.addLong(change.commit());
        operations.addBinary(OPERATION_WORDS[change.operation().ordinal()]);
        if (hasCell(row, removes(change.operation()) ? Row.NULL : Row.ABSENT)) {
            listAbsent(row);
        }
        file.endRow();
    }

    /** For these operations, a cell without a value is absent unless a list says otherwise, so a delete needs no list. */
    static boolean removes(Operation operation) {
        return operation == Operation.DELETE || operation == Operation.TRUNCATE;
    }

    private static boolean hasCell(Row row, byte[] marker) {
        for (int place = 0; place < row.size(); place++) {
            if (row.cell(place) == marker) {
                return true;
            }
        }
        return false;
    }

    private void listAbsent(Row row) {
        if (!row.isPartial()) {
            absentNames.addEmptyList();
        }
        for (int place = 0; place < row.size(); place++) {
            if (row.isAbsent(place)) {
                absentNames.addBinary(cells.name(place));
            }
        }
    }

    @Override
    FileBuilder file() {
        return file;
    }
}
