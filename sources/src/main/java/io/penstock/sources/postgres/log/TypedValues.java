package io.penstock.sources.postgres.log;

import io.penstock.dialects.postgres.TypeParts;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells the rows that may be the first to show a change to an enum or a composite type, of which the log says nothing. */
final class TypedValues {
    private static final int MAX_REMEMBERED = 1024;
    private static final int MAX_VALUE_BYTES = 256;

    private final int[] places;
    private final int[] compositePlaces;
    private final List<Set<ByteBuffer>> seen;

    TypedValues(TablePlan table) {
        this.places = placesWith(table, TypeParts::isEnum);
        this.compositePlaces = placesWith(table, type -> TypeParts.fields(type).isPresent());
        this.seen = Stream.<Set<ByteBuffer>>generate(HashSet::new)
                .limit(places.length)
                .toList();
    }

    private static int[] placesWith(TablePlan table, Predicate<TypeDefinition> kind) {
        List<Column> columns = table.source().columns();
        return IntStream.range(0, columns.size())
                .filter(place ->
                        table.typeDefinitions(columns.get(place)).stream().anyMatch(kind))
                .toArray();
    }

    /** Returns whether the row may have a label that no earlier one had. A composite value's text never shows that its fields are the same ones. */
    boolean isNew(Row row) {
        for (int place : compositePlaces) {
            if (row.cell(place).length > 0) {
                return true;
            }
        }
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
