package io.penstock.backup.parquet;

import io.penstock.backup.parquet.codec.CellCodec;
import io.penstock.backup.parquet.codec.CellCodecs;
import io.penstock.backup.parquet.page.ColumnChunkWriter;
import io.penstock.backup.parquet.page.Field;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds a file with a table's own columns and no others, for readers that know nothing of a backup. */
public final class PlainTableWriter extends ParquetBuffer {
    /** The type of a decimal whose own bounds Parquet cannot have. As text it could not be summed, and would sort wrongly. */
    private static final PortableType WIDEST_DECIMAL = new PortableType(Family.DECIMAL, 38, 18);

    private final List<Column> columns;
    private final CellCodec[] codecs;
    private final ColumnChunkWriter[] chunks;
    private final FileBuilder file;
    private final Set<String> unfit = new HashSet<>();

    /** The named columns hold the source's text, whatever their types.  */
    public PlainTableWriter(List<Column> columns, Set<String> asText) {
        this.columns = columns;
        this.codecs = columns.stream()
                .map(column ->
                        asText.contains(column.name()) ? PortableType.of(Family.TEXT) : plainType(column.portable()))
                .map(CellCodecs::of)
                .toArray(CellCodec[]::new);
        List<Field> fields = IntStream.range(0, codecs.length)
                .mapToObj(place -> Field.optional(columns.get(place).name(), codecs[place].type()))
                .toList();
        this.file = new FileBuilder(fields, Map::of);
        this.chunks = fields.stream().map(field -> file.chunk(field.leaf())).toArray(ColumnChunkWriter[]::new);
    }

    /** Spark has no type for a time of day. */
    private static PortableType plainType(PortableType type) {
        if (type.family() == Family.DECIMAL && !CellCodecs.of(type).type().isSetPrecision()) {
            return WIDEST_DECIMAL;
        }
        return type.family() == Family.TIME_OF_DAY ? PortableType.of(Family.TEXT) : type;
    }

    public void add(Row row) {
        for (int place = 0; place < chunks.length; place++) {
            if (!row.hasValue(place)) {
                continue;
            }
            if (codecs[place].write(row.cell(place), chunks[place].values()) == CellCodec.Fit.NONE) {
                unfit.add(columns.get(place).name());
            } else {
                chunks[place].valueAdded();
            }
        }
        file.endRow();
    }

    /** Returns the columns that were given a value which their Parquet type lacks. If there are any, the file is of no use. */
    public Set<String> unfit() {
        return unfit;
    }

    @Override
    FileBuilder file() {
        return file;
    }
}
