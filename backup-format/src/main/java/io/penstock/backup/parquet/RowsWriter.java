package io.penstock.backup.parquet;

import io.penstock.backup.parquet.layout.FileKind;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import java.util.List;
import java.util.Map;

/** Builds a file of a table's whole rows. */
public final class RowsWriter extends ParquetBuffer {
    private final FileBuilder file;
    private final CellsWriter cells;

    public RowsWriter(List<Column> columns, Map<String, String> labels) {
        FileLayout layout = FileLayout.of(FileKind.ROWS, columns);
        file = new FileBuilder(layout, labels);
        cells = new CellsWriter(layout, file);
    }

    public void add(Row row) {
        if (row.isPartial()) {
            throw new IllegalArgumentException("Cannot write a partial row to a file of whole rows");
        }
        cells.add(row);
        file.endRow();
    }

    @Override
    FileBuilder file() {
        return file;
    }
}
