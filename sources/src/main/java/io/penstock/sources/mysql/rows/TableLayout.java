package io.penstock.sources.mysql.rows;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.RowImage;
import io.penstock.sources.mysql.binlog.RowsEvent;
import io.penstock.sources.mysql.binlog.TableMap;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.query.TableQuery;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CascadeReporter;
import io.penstock.sources.mysql.shared.statement.CatalogProof;
import io.penstock.sources.mysql.shared.statement.Outlook;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one table map means to us: rows to deliver, cascades to watch for, or both. */
public final class TableLayout {
    private final List<ColumnFormat> fields;
    private final CascadeReporter<RowImage> cascades;
    private final @Nullable TablePlan plan;
    // These go by place, and are null for the columns that need not be decoded. The first are for a new row's key and
    // filter.
    private final @Nullable CellDecoder[] verdictDecoders;
    private final @Nullable CellDecoder[] afterDecoders;
    private final @Nullable CellDecoder[] beforeDecoders;

    // A misfit is told only when rows are delivered, since those that are read again after a restart may be from before
    // the table was altered.
    private boolean fits = true;

    private TableLayout(List<ColumnFormat> fields, CascadeReporter<RowImage> cascades, @Nullable TablePlan plan) {
        this.fields = fields;
        this.plan = plan;
        this.cascades = cascades;
        int columns = plan == null ? 0 : plan.source().columns().size();
        this.verdictDecoders = new CellDecoder[columns];
        this.afterDecoders = new CellDecoder[columns];
        this.beforeDecoders = new CellDecoder[columns];
    }

    /** The result is empty if the table is nothing to us. */
    static Optional<TableLayout> of(
            TableMap map, CapturedTables captured, CatalogProof proof, Charsets charsets, boolean mariaDb) {
        TablePlan plan = captured.plan(map.table());
        if (plan == null && captured.cascadesFrom(map.table()).isEmpty()) {
            return Optional.empty();
        }
        captured.checkColumnsOf(map.table());
        List<ColumnFormat> fields = map.fields();
        TableLayout layout = new TableLayout(
                fields,
                new CascadeReporter<>(
                        captured,
                        map.table(),
                        fields.size(),
                        (source, column) -> readerOf(source.place(), fields.get(source.place()), column, charsets)),
                plan);
        if (plan != null) {
            // Any DDL gives the table a new id, so this also catches DDL that was kept out of the binlog.
            Outlook outlook = proof.describe(plan, plan.source());
            // MariaDB keeps a hidden hash after the last column for each unique index on long values.
            int extra = map.fields().size() - plan.source().columns().size();
            layout.fits = (extra == 0
                            || (mariaDb
                                    && extra > 0
                                    && (outlook.steps().isEmpty() || extra <= proof.hiddenHashes(plan))))
                    && layout.chooseDecoders(plan, outlook.table(), charsets, mariaDb);
        }
        return Optional.of(layout);
    }

    /** Returns whether the row event has rows to deliver, or can have set off a cascade. */
    public boolean matters(Event rows) {
        return plan != null
                || (RowsEvent.hidesCascades(rows.code(), rows.body())
                        && cascades.concerns(RowsEvent.isDelete(rows.code())));
    }

    /** Without a parent's rows, the tables that it cascades to can still be copied again. */
    public boolean needsAllOf(Event rows, boolean fitsInHeap) {
        return plan != null
                || (fitsInHeap && matters(rows) && (!RowsEvent.isDelete(rows.code()) || cascades.readsDeletedRows()));
    }

    /** See {@code EventReceiver.withoutLargeValues}. */
    public Event withoutLargeValues(Event start, InputStream body) throws IOException {
        return RowsEvent.withoutLargeValues(start, body, fields);
    }

    /** Delivers an event that {@link #matters}, and returns how many rows of the scope it held. */
    long deliver(int code, Bytes body, LogReader.Listener listener) {
        if (plan == null && body.remaining() == Event.START_BYTES) {
            cascades.reportUnread(RowsEvent.isDelete(code), listener);
            return 0;
        }
        if (plan != null && !fits) {
            throw ScopeDefinition.schemaChanged(plan.name(), "the binlog has rows of it with other columns");
        }
        boolean mayCascade = RowsEvent.hidesCascades(code, body) && cascades.concerns(RowsEvent.isDelete(code));
        RowsEvent rows = new RowsEvent(code, body, fields);
        long count = 0;
        while (rows.next()) {
            if (plan != null) {
                deliver(plan, rows.before(), rows.after(), listener);
                count++;
            }
            if (mayCascade) {
                reportCascades(requireNonNull(rows.before()), rows.after(), listener);
            }
        }
        return count;
    }

    private void reportCascades(RowImage before, @Nullable RowImage after, LogReader.Listener listener) {
        cascades.report(
                before,
                after,
                place -> after == null
                        || place >= fields.size()
                        || (!after.isAbsent(place) && !after.hasSameValue(before, place)),
                listener);
    }

    private static CascadeReporter.Reader<RowImage> readerOf(
            int place, ColumnFormat field, Column column, Charsets charsets) {
        CellDecoder decoder =
                CellDecoder.of(MysqlType.of(column), field, true, charsets).orElse(value -> null);
        return image -> image.isAbsent(place) || image.isUntold(place)
                ? Row.ABSENT
                : image.isNull(place)
                        ? Row.NULL
                        : Objects.requireNonNullElse(decoder.decode(image.value(place)), Row.ABSENT);
    }

    private void deliver(
            TablePlan table, @Nullable RowImage before, @Nullable RowImage after, LogReader.Listener listener) {
        Row oldRow = null;
        if (before != null) {
            byte[][] oldCells = new byte[beforeDecoders.length][];
            decode(before, beforeDecoders, oldCells);
            oldRow = new Row(oldCells);
        }
        if (after == null) {
            listener.change(table, oldRow, null);
            return;
        }
        byte[][] judged = new byte[afterDecoders.length][];
        if (decode(after, verdictDecoders, judged) && listener.isOutside(table, new Row(judged))) {
            if (oldRow != null) {
                listener.change(table, oldRow, new Row(judged));
            }
            return;
        }
        byte[][] newCells = judged.clone();
        if (decode(after, afterDecoders, newCells)) {
            listener.change(table, oldRow, new Row(newCells));
        } else {
            // The old key stands in only for a key that the update left alone.
            TableQuery.requireLegibleKey(table, place -> newCells[place] == Row.ABSENT && !after.isAbsent(place));
            listener.uncertainChange(table, oldRow, new Row(newCells));
        }
    }

    /** Fills the cells that are null or absent. Returns false if the image has a value that it does not tell; its cell is left absent. */
    private static boolean decode(RowImage image, @Nullable CellDecoder[] decoders, byte[][] cells) {
        boolean told = true;
        for (int place = 0; place < cells.length; place++) {
            CellDecoder decoder = decoders[place];
            if (cells[place] != null && cells[place] != Row.ABSENT) {
                continue;
            }
            if (decoder == null || image.isAbsent(place)) {
                cells[place] = Row.ABSENT;
            } else if (image.isNull(place)) {
                cells[place] = Row.NULL;
            } else {
                byte[] cell = image.isUntold(place) ? null : decoder.decode(image.value(place));
                told &= cell != null;
                cells[place] = cell == null ? Row.ABSENT : cell;
            }
        }
        return told;
    }

    /** Returns whether each field is stored as its column would be. */
    private boolean chooseDecoders(TablePlan table, SourceTable described, Charsets charsets, boolean mariaDb) {
        List<Column> columns = table.source().columns();
        for (int place = 0; place < columns.size(); place++) {
            CellDecoder decoder = CellDecoder.of(
                            MysqlType.of(columns.get(place)), fields.get(place), table.filterReads(place), charsets)
                    .orElse(null);
            if (decoder == null) {
                return false;
            }
            if (table.needs(place) && described.isLoggedAsRead(place, mariaDb)) {
                afterDecoders[place] = decoder;
                verdictDecoders[place] =
                        table.filterReads(place) || table.source().key().contains(place) ? decoder : null;
                beforeDecoders[place] = described.tellsOldValue(table, place) ? decoder : null;
            }
        }
        return true;
    }
}
