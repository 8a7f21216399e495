package io.penstock.sources.vitess.log;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.query.TableQuery;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CascadeReporter;
import io.penstock.sources.vitess.log.FieldMatch.Origin;
import io.penstock.sources.vitess.vstream.StreamEvent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the rows that follow one FIELD event mean to us: changes to deliver, cascades to watch for, or both. */
public final class StreamTable {
    private final StreamEvent description;
    private final @Nullable TablePlan plan;
    private final TableName name;
    private final CapturedTables captured;
    private final Charsets charsets;
    private final Map<String, Origin> origins;
    // These go by place in the plan's row, and are null for a column that is not read.
    private final @Nullable CellReader[] readers;
    private final @Nullable CellReader[] oldReaders;

    @FunctionalInterface
    private interface CellReader {
        byte[] cellOf(byte[][] values);
    }

    /** @param origins by the names of the plan's columns */
    StreamTable(
            StreamEvent event,
            TableName table,
            CapturedTables captured,
            Charsets charsets,
            Map<String, Origin> origins) {
        this.plan = captured.plan(table);
        this.description = event;
        this.name = table;
        this.captured = captured;
        this.charsets = charsets;
        this.origins = origins;
        List<Column> columns = plan == null ? List.of() : plan.source().columns();
        this.readers = new CellReader[columns.size()];
        this.oldReaders = new CellReader[columns.size()];
        for (int place = 0; plan != null && place < columns.size(); place++) {
            Origin origin = origins.get(columns.get(place).name());
            if (origin instanceof FieldMatch.Field field) {
                readers[place] = readerOf(field.index(), columns.get(place));
                boolean isAsked = plan.filterReads(place) || plan.source().key().contains(place);
                oldReaders[place] = isAsked && !field.virtual() ? readers[place] : null;
            } else if (origin != null && plan.needs(place)) {
                byte[] cell = origin instanceof FieldMatch.Owed owed ? owed.cell() : Row.ABSENT;
                readers[place] = values -> cell;
            }
        }
    }

    /** A tablet before Vitess 20 sends labels as numbers. It also compares a pushed label with the number, so reading rows back would not do. */
    public static void requireNoLabels(TablePlan table, Column column) {
        MysqlType.Family family = MysqlType.of(column).family();
        if (family == MysqlType.Family.ENUM || family == MysqlType.Family.SET) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot follow %s: tablets before Vitess 20 stream its column %s as numbers, and not as labels. Upgrade Vitess, or neither deliver that column nor filter by it."
                            .formatted(table.name(), column.name()));
        }
    }

    boolean isOf(TablePlan table) {
        return plan != null && plan.id() == table.id();
    }

    /** Returns the table for a shard that has not taken what its table's plan just has. */
    StreamTable owing(ColumnStep step) {
        return new StreamTable(description, name, captured, charsets, FieldMatch.after(step, origins));
    }

    /**
     * Which image matched the rule is never asked: the judge has both. A tablet before Vitess 23 sends only that one, and then
     * a move reads as an insert or a delete, which is what it is to the target.
     *
     * @return how many rows of the scope there were
     */
    int deliver(StreamEvent event, LogReader.Listener listener) {
        CascadeReporter<byte[][]> cascades =
                new CascadeReporter<>(captured, name, description.fields.size(), this::readerOf);
        for (StreamEvent.Change change : event.changes) {
            if (change.partial) {
                throw new PenstockException(
                        ErrorCode.SERVER_SETTING,
                        "Cannot follow %s: the shard %s logged a row without all of its columns, so the filter may give the wrong answer for it. Keep binlog_row_image at FULL and binlog_row_value_options empty. %s"
                                .formatted(event.table, event.shard, PenstockException.START_OVER));
            }
            byte[] @Nullable [] before = change.before == null ? null : change.before.split();
            byte[] @Nullable [] after = change.after == null ? null : change.after.split();
            if ((before != null && before.length != description.fields.size())
                    || (after != null && after.length != description.fields.size())) {
                throw StreamEvent.unreadable(
                        "a row of %s has another number of values than its description".formatted(name));
            }
            if (plan != null) {
                deliver(plan, before, after, listener);
            }
            if (before != null && event.mayCascadeUnlogged) {
                cascades.report(
                        before,
                        after,
                        place -> after == null || place >= after.length || !Arrays.equals(before[place], after[place]),
                        listener);
            }
        }
        return plan == null ? 0 : event.changes.size();
    }

    /** A tablet reads old events by today's columns, so a field with another name may have another's value. */
    private CascadeReporter.Reader<byte[][]> readerOf(Cascade.Source source, Column column) {
        return description.fields.get(source.place()).name().equals(source.name())
                ? readerOf(source.place(), column)::cellOf
                : values -> Row.ABSENT;
    }

    private CellReader readerOf(int field, Column column) {
        Charsets.Converter converter = StreamCells.converter(MysqlType.of(column), charsets);
        return values -> values[field] == null
                ? Row.NULL
                : Objects.requireNonNullElse(converter.toUtf8(values[field]), Row.ABSENT);
    }

    private void deliver(
            TablePlan table, byte @Nullable [][] before, byte @Nullable [][] after, LogReader.Listener listener) {
        Row oldRow = before == null ? null : toRow(before, oldReaders);
        Row newRow = after == null ? null : toRow(after, readers);
        boolean told = true;
        for (int place = 0; newRow != null && place < readers.length; place++) {
            told &= readers[place] == null || !newRow.isAbsent(place);
        }
        if (newRow == null || told) {
            listener.change(table, oldRow, newRow);
        } else {
            TableQuery.requireLegibleKey(table, newRow::isAbsent);
            listener.uncertainChange(table, oldRow, newRow);
        }
    }

    private static Row toRow(byte[][] values, @Nullable CellReader[] wanted) {
        byte[][] cells = new byte[wanted.length][];
        for (int place = 0; place < cells.length; place++) {
            CellReader reader = wanted[place];
            cells[place] = reader == null ? Row.ABSENT : reader.cellOf(values);
        }
        return new Row(cells);
    }
}
