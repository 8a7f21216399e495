package io.penstock.backup.parquet;

import io.penstock.backup.parquet.codec.CellCodec;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.layout.StoredColumn;
import io.penstock.backup.parquet.page.ColumnChunkWriter;
import io.penstock.backup.parquet.page.Leaf;
import io.penstock.model.row.Row;
import java.util.List;

/** Writes a row's cells to the table's own columns, and escapes the text that those cannot give back. */
final class CellsWriter {
    private final byte[][] names;
    private final CellCodec[] codecs;
    private final ColumnChunkWriter[] chunks;
    private final ColumnChunkWriter escapedNames;
    private final ColumnChunkWriter escapedTexts;

    CellsWriter(FileLayout layout, FileBuilder file) {
        List<StoredColumn> columns = layout.columns();
        names = columns.stream().map(column -> Row.cellOf(column.name())).toArray(byte[][]::new);
        codecs = columns.stream().map(StoredColumn::codec).toArray(CellCodec[]::new);
        chunks = columns.stream()
                .map(column -> file.chunk(column.field().leaf()))
                .toArray(ColumnChunkWriter[]::new);
        List<Leaf> escapes = layout.escapes().leaves();
        escapedNames = file.chunk(escapes.get(0));
        escapedTexts = file.chunk(escapes.get(1));
    }

    byte[] name(int place) {
        return names[place];
    }

    /** Refuses a row of the wrong size before it writes anything. */
    void add(Row row) {
        if (row.size() != chunks.length) {
            throw new IllegalArgumentException(
                    "Cannot write %d cells to %d columns".formatted(row.size(), chunks.length));
        }
        for (int place = 0; place < chunks.length; place++) {
            if (row.hasValue(place)) {
                addCell(place, row.cell(place));
            }
        }
    }

    private void addCell(int place, byte[] cell) {
        CellCodec.Fit fit = codecs[place].write(cell, chunks[place].values());
        if (fit != CellCodec.Fit.NONE) {
            chunks[place].valueAdded();
        }
        if (fit != CellCodec.Fit.EXACT) {
            escapedNames.addBinary(names[place]);
            escapedTexts.addBinary(cell);
        }
    }
}
