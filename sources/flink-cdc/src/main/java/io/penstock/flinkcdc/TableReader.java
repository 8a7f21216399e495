package io.penstock.flinkcdc;

import io.penstock.flinkcdc.value.ColumnReader;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.Refusals;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's images of one table's rows into cells. */
final class TableReader {
    private final TablePlan table;
    private final List<Column> columns;
    private final List<ColumnReader> readers;

    TableReader(TablePlan table, Connector connector) {
        this.table = table;
        this.columns = table.source().columns();
        // The log does not hold a generated column, whatever Debezium puts there.
        this.readers = columns.stream()
                .map(column -> column.generation() == null ? connector.readerOf(column) : ColumnReader.NEVER)
                .toList();
    }

    long id() {
        return table.id();
    }

    /** A row is read back by its key, so the key itself cannot be. */
    void requireExactKey() {
        for (int place : table.source().key()) {
            if (readers.get(place).trust() != ColumnReader.Trust.FULL) {
                throw Refusals.unusableKey(
                        table.name(),
                        "Flink CDC does not give its key's column %s, of type %s, exactly. Leave the table out, or read it with PenstockSource."
                                .formatted(
                                        columns.get(place).name(),
                                        columns.get(place).type()));
            }
        }
    }

    /**
     * The old image is read for its key alone: where the log leaves a column out, Debezium makes a value up. The rows come
     * from the {@code before} and {@code after} of a record, of which one at least is there.
     */
    TableEvent event(
            @Nullable Struct before, @Nullable Struct after, boolean isUpdate, TableEvent.@Nullable Origin origin) {
        Struct keyed = before == null && isUpdate ? after : before;
        Row oldKey = keyed == null ? null : read(keyed, false, table.source().key()::contains);
        Row row = after == null ? null : read(after, origin == null, place -> true);
        if (oldKey != null) {
            requireKey(oldKey);
        }
        // A new key that cannot be read must not pass for the old one.
        if (row != null) {
            requireKey(row);
        }
        return new TableEvent(table.id(), oldKey, row, origin);
    }

    private Row read(Struct image, boolean copied, IntPredicate wanted) {
        byte[][] cells = new byte[columns.size()][];
        Arrays.setAll(
                cells,
                place -> wanted.test(place)
                        ? readers.get(place).read(image, columns.get(place).name(), copied)
                        : Row.ABSENT);
        return new Row(cells);
    }

    private void requireKey(Row row) {
        for (int place : table.source().key()) {
            if (!row.hasValue(place)) {
                throw new PenstockException(
                        ErrorCode.UNREADABLE_VALUE,
                        "Cannot follow %s: Flink CDC gave a row without the exact value of %s, which is in its key. Leave Debezium's handling modes and lists of columns at their defaults, or use PenstockSource."
                                .formatted(table.name(), columns.get(place).name()));
            }
        }
    }
}
