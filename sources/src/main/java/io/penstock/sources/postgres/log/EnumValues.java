package io.penstock.sources.postgres.log;

import io.penstock.dialects.postgres.TypeParts;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The values that have been seen in a table's columns of enums, or of types made from them. */
final class EnumValues {
    private static final int MAX_REMEMBERED = 1024;
    private static final int MAX_VALUE_BYTES = 256;

    private final int[] places;
    private final List<Set<ByteBuffer>> seen;

    EnumValues(TablePlan table) {
        List<Column> columns = table.source().columns();
        this.places = IntStream.range(0, columns.size())
                .filter(place ->
                        table.typeDefinitions(columns.get(place)).stream().anyMatch(TypeParts::isEnum))
                .toArray();
        this.seen = Stream.<Set<ByteBuffer>>generate(HashSet::new)
                .limit(places.length)
                .toList();
    }

    /** Whether the row may have a label that no earlier one had. */
    boolean isNew(Row row) {
        boolean isNew = false;
        for (int index = 0; index < places.length; index++) {
            byte[] cell = row.cell(places[index]);
            Set<ByteBuffer> values = seen.get(index);
            if (cell.length > 0 && !values.contains(ByteBuffer.wrap(cell))) {
                isNew = true;
                if (values.size() < MAX_REMEMBERED && cell.length <= MAX_VALUE_BYTES) {
                    values.add(ByteBuffer.wrap(cell));
                }
            }
        }
        return isNew;
    }
}
