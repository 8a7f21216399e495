package io.penstock.sources.vitess;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.mysql.MysqlSql;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.Row;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.Captured;
import io.penstock.sources.mysql.Cascade;
import io.penstock.sources.mysql.Charsets;
import io.penstock.sources.mysql.SourceTable;
import io.penstock.sources.mysql.TableQuery;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the rows that follow one FIELD event mean to us: changes to deliver, cascades to watch for, or both. */
final class StreamTable {
    private final @Nullable TablePlan plan;
    private final TableName name;
    private final Captured captured;
    // By place in the source's row: which field has it, and how it is read.
    private final int[] fields;
    private final Charsets.@Nullable Converter[] converters;
    private final Charsets.@Nullable Converter[] oldConverters;

    StreamTable(StreamEvent event, TableName table, Captured captured, Charsets charsets) {
        this.plan = captured.plan(table);
        this.name = table;
        this.captured = captured;
        int columns = plan == null ? 0 : plan.source().columns().size();
        this.fields = new int[columns];
        this.converters = new Charsets.Converter[columns];
        this.oldConverters = new Charsets.Converter[columns];
        List<String> names = event.fields.stream().map(StreamEvent.Field::name).toList();
        for (int place : plan == null ? List.<Integer>of() : streamedPlaces(plan, captured)) {
            Column column = requireNonNull(plan).source().columns().get(place);
            MysqlType type = MysqlType.of(column);
            fields[place] = names.indexOf(column.name());
            // A tablet reads old events by today's catalog, and names a column @1 where that does not fit.
            if (fields[place] < 0 || !isSameType(event.fields.get(fields[place]).type(), column)) {
                throw ScopeDefinition.schemaChanged(
                        plan.name(),
                        "the shard %s has its column %s in another form, or not at all"
                                .formatted(event.shard, column.name()));
            }
            converters[place] = StreamCells.converter(type, charsets);
            oldConverters[place] = captured.describe(plan).tellsOldValue(plan, place) ? converters[place] : null;
        }
    }

    /** The rule for a captured table. One that cascades to another is taken whole, since any of its rows may. */
    static String rule(TablePlan plan, Captured captured, TableName qualified, int vitessVersion) {
        if (!captured.cascadesFrom(qualified).isEmpty()) {
            return wholeRule(plan.name());
        }
        List<String> pushed = Pushdown.of(plan, vitessVersion).pushed();
        return "select %s from %s%s"
                .formatted(
                        MysqlSql.names(plan.source().columnsAt(streamedPlaces(plan, captured))),
                        MysqlSql.quote(plan.name()),
                        pushed.isEmpty() ? "" : " where " + String.join(" and ", pushed));
    }

    static String wholeRule(TableName table) {
        return "select * from " + MysqlSql.quote(table.name());
    }

    /**
     * Which image matched the rule is never asked: the judge has both. A tablet before Vitess 23 sends only that one, and then
     * a move reads as an insert or a delete, which is what it is to the target.
     *
     * @return how many rows of the scope there were
     */
    int deliver(StreamEvent event, LogReader.Listener listener) {
        List<Cascade> cascades = captured.cascadesFrom(name);
        for (StreamEvent.Change change : event.changes) {
            if (change.partial) {
                throw new PenstockException(
                        ErrorCode.SERVER_SETTING,
                        "Cannot follow %s: the shard %s logged a row without all of its columns, which its filter may misjudge. Keep binlog_row_image at FULL and binlog_row_value_options empty. %s"
                                .formatted(event.table, event.shard, PenstockException.START_OVER));
            }
            byte[] @Nullable [] before = change.before == null ? null : change.before.split();
            byte[] @Nullable [] after = change.after == null ? null : change.after.split();
            if (before != null && event.foreignKeysActed) {
                cascades.forEach(cascade -> cascade.check(
                        after == null,
                        place ->
                                after == null || place >= after.length || !Arrays.equals(before[place], after[place])));
            }
            if (plan != null) {
                deliver(plan, before, after, listener);
            }
        }
        return plan == null ? 0 : event.changes.size();
    }

    private void deliver(
            TablePlan table, byte @Nullable [][] before, byte @Nullable [][] after, LogReader.Listener listener) {
        Row oldRow = before == null ? null : toRow(before, oldConverters);
        Row newRow = after == null ? null : toRow(after, converters);
        boolean told = true;
        for (int place = 0; newRow != null && place < converters.length; place++) {
            told &= converters[place] == null || !newRow.isAbsent(place);
        }
        if (newRow == null || told) {
            listener.change(table, oldRow, newRow);
        } else {
            TableQuery.requireLegibleKey(table, newRow::isAbsent);
            listener.obscureChange(table, oldRow, newRow);
        }
    }

    private Row toRow(byte[][] values, Charsets.@Nullable Converter[] wanted) {
        byte[][] cells = new byte[wanted.length][];
        for (int place = 0; place < cells.length; place++) {
            Charsets.Converter converter = wanted[place];
            byte[] value = values[fields[place]];
            cells[place] = converter == null
                    ? Row.ABSENT
                    : value == null ? Row.NULL : Objects.requireNonNullElse(converter.toUtf8(value), Row.ABSENT);
        }
        return new Row(cells);
    }

    private static List<Integer> streamedPlaces(TablePlan plan, Captured captured) {
        SourceTable described = captured.describe(plan);
        return IntStream.range(0, plan.source().columns().size())
                .filter(place -> plan.needs(place) && described.isLoggedAsRead(place, false))
                .boxed()
                .toList();
    }

    private static boolean isSameType(String streamed, Column column) {
        return streamed.isEmpty()
                || MysqlType.parse(streamed, column.collation()).equals(MysqlType.of(column));
    }
}
