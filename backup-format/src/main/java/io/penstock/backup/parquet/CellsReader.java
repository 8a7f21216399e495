package io.penstock.backup.parquet;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.parquet.codec.CellCodec;
import io.penstock.backup.parquet.layout.FileLayout;
import io.penstock.backup.parquet.layout.StoredColumn;
import io.penstock.backup.parquet.page.ColumnChunkReader;
import io.penstock.backup.parquet.page.Leaf;
import io.penstock.backup.parquet.page.PlainValues;
import io.penstock.model.row.Row;
import io.penstock.model.table.ColumnHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the cells of chosen columns, row by row, from their typed values and their escapes. */
final class CellsReader {
    private final int width;
    private final byte[][] fills;
    /** The chosen columns that the file has. */
    private final List<Source> sources = new ArrayList<>();

    private final Map<String, List<Integer>> placesByName = new HashMap<>();
    private final ColumnChunkReader escapedNames;
    private final ColumnChunkReader escapedTexts;

    private record Source(int place, CellCodec codec, ColumnChunkReader chunk) {}

    CellsReader(FileLayout layout, Function<Leaf, ColumnChunkReader> chunks, List<String> names, ColumnHistory since) {
        width = names.size();
        fills = names.stream().map(since::fillOf).toArray(byte[][]::new);
        Set<String> stored = layout.columns().stream().map(StoredColumn::name).collect(Collectors.toSet());
        for (int place = 0; place < width; place++) {
            String wanted = names.get(place);
            String inFile = stored.contains(wanted)
                    ? wanted
                    : since.formerNames(wanted).stream()
                            .filter(stored::contains)
                            .findFirst()
                            .orElse(wanted);
            placesByName.computeIfAbsent(inFile, name -> new ArrayList<>()).add(place);
        }
        for (StoredColumn column : layout.columns()) {
            for (int place : placesByName.getOrDefault(column.name(), List.of())) {
                sources.add(new Source(
                        place, column.codec(), chunks.apply(column.field().leaf())));
            }
        }
        List<Leaf> escapes = layout.escapes().leaves();
        escapedNames = chunks.apply(escapes.get(0));
        escapedTexts = chunks.apply(escapes.get(1));
    }

    boolean readsAnyColumn() {
        return !sources.isEmpty();
    }

    /**
     * Returns the next row's cells.
     *
     * @param filled whether a column that the file lacks gets what it holds in older rows; if not, it is absent
     * @param valueless for a column that has no value in this row
     */
    byte[][] next(boolean filled, byte[] valueless) {
        byte[][] cells = filled ? fills.clone() : new byte[width][];
        if (!filled) {
            Arrays.fill(cells, Row.ABSENT);
        }
        for (Source source : sources) {
            boolean hasValue = source.chunk.nextLevel() != Leaf.NULL_LEVEL;
            cells[source.place] = hasValue ? source.codec.read(source.chunk.values()) : valueless;
        }
        if (readsAnyColumn()) {
            applyEscapes(cells);
        }
        return cells;
    }

    /** Sets a column's cell, if the column was chosen. */
    void set(byte[][] cells, byte[] name, byte[] cell) {
        for (int place : placesByName.getOrDefault(new String(name, UTF_8), List.of())) {
            cells[place] = cell;
        }
    }

    private void applyEscapes(byte[][] cells) {
        do {
            int level = escapedNames.nextLevel();
            check(escapedTexts.nextLevel() == level, "escapes out of step");
            if (level == Leaf.ELEMENT_LEVEL) {
                set(cells, PlainValues.getBinary(escapedNames.values()), PlainValues.getBinary(escapedTexts.values()));
            }
        } while (escapedNames.rowContinues());
    }
}
