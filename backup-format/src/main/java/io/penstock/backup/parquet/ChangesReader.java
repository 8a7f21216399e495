package io.penstock.backup.parquet;

import io.penstock.backup.parquet.layout.EnumSpelling;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.page.ColumnChunkReader;
import io.penstock.backup.parquet.page.Leaf;
import io.penstock.backup.parquet.page.PlainValues;
import io.penstock.backup.parquet.page.UnreadableFileException;
import io.penstock.model.row.Row;
import io.penstock.model.table.ColumnHistory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads a changes file, a change at a time. */
final class ChangesReader {
    private static final Map<ByteBuffer, Operation> OPERATIONS_BY_WORD = Arrays.stream(Operation.values())
            .collect(Collectors.toMap(
                    operation -> ByteBuffer.wrap(Row.cellOf(EnumSpelling.of(operation))), operation -> operation));

    private final CellsReader cells;
    private final ColumnChunkReader ordinals;
    private final ColumnChunkReader commits;
    private final ColumnChunkReader operations;
    private final ColumnChunkReader absentNames;

    ChangesReader(
            FileLayout layout, Function<Leaf, ColumnChunkReader> chunks, List<String> names, ColumnHistory since) {
        cells = new CellsReader(layout, chunks, names, since);
        ordinals = chunks.apply(layout.ordinal().leaf());
        commits = chunks.apply(layout.commit().leaf());
        operations = chunks.apply(layout.operation().leaf());
        absentNames = chunks.apply(layout.absent().leaf());
    }

    StoredChange next() {
        Operation operation = nextOperation();
        boolean removes = ChangesWriter.removes(operation);
        int listLevel = cells.readsAnyColumn() ? absentNames.nextLevel() : Leaf.NULL_LEVEL;
        byte[][] row = cells.next(!removes, removes && listLevel == Leaf.NULL_LEVEL ? Row.ABSENT : Row.NULL);
        if (listLevel == Leaf.ELEMENT_LEVEL) {
            cells.set(row, PlainValues.getBinary(absentNames.values()), Row.ABSENT);
            while (absentNames.rowContinues()) {
                cells.set(row, absentNames.nextBinary(), Row.ABSENT);
            }
        }
        return new StoredChange(ordinals.nextLong(), commits.nextLong(), operation, new Row(row));
    }

    private Operation nextOperation() {
        Operation operation = OPERATIONS_BY_WORD.get(ByteBuffer.wrap(operations.nextBinary()));
        if (operation == null) {
            throw new UnreadableFileException("unknown operation");
        }
        return operation;
    }
}
