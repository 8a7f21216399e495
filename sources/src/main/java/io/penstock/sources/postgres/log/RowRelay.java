package io.penstock.sources.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Truth;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.postgres.table.SourceEncoding;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes the log's rows on, without the cells in which the server's word cannot be taken. */
final class RowRelay {
    private final @Nullable SourceEncoding encoding;
    private final boolean losesDefaults;

    /** The encoding is null unless the stream has text as it is stored. */
    RowRelay(Session session, @Nullable SourceEncoding encoding) throws SQLException {
        this.encoding = encoding;
        this.losesDefaults = PostgresConnector.isBefore(session, Map.of(15, 6, 16, 2));
    }

    /** Returns the charset of the names in the stream. */
    Charset charset() {
        return encoding == null ? UTF_8 : encoding.charset();
    }

    void pass(RelationLayout layout, @Nullable Row oldRow, @Nullable Row newRow, LogReader.Listener listener) {
        TablePlan table = layout.table();
        Row before = losesDefaults && oldRow != null ? withoutNulls(table, oldRow) : oldRow;
        Row after = newRow;
        boolean uncertain = layout.hasOwnGeneration();
        for (int place = 0; after != null && place < after.size(); place++) {
            if (after.cell(place) == PgOutputDecoder.LEFT_OUT) {
                after = after.with(place, Row.ABSENT);
                // The read-back gets the value only if the row matches, and then names a row that is too large.
                uncertain |=
                        table.needs(place) || !table.neededGeneratedColumns().isEmpty();
            }
        }
        if (encoding != null && before != null) {
            Row converted = encoding.toUtf8(before);
            // No sink can hold a row whose key is unreadable.
            before = isUnreadable(converted, table.source().key().stream()) ? null : readable(table, converted);
        }
        if (encoding != null && after != null) {
            Row converted = encoding.toUtf8(after);
            after = readable(table, converted);
            // The read-back finds that the row is outside, or has been corrected; or it fails, and names the row.
            uncertain |=
                    isUnreadable(converted, IntStream.range(0, after.size()).boxed()) && !isOutside(table, after);
        }
        if (after != null && uncertain) {
            listener.uncertainChange(table, before, after);
        } else if (before != null || after != null) {
            listener.change(table, before, after);
        }
    }

    /**
     * Postgres 15 before 15.6, and 16 before 16.2, give NULL in an old row for a column that was added with a default after that row
     * was written. The catalog forgets which those are when the table is rewritten, so no NULL is believed. One in the key stays: a
     * row outside the filter may have that in a named key, and any other stops the job.
     */
    private static Row withoutNulls(TablePlan table, Row row) {
        if (table.source().key().stream().anyMatch(row::isNull)) {
            return row;
        }
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(cells, place -> row.isNull(place) ? Row.ABSENT : row.cell(place));
        return new Row(cells);
    }

    /** An unreadable cell stays in the key, by which the row is read back. */
    private static Row readable(TablePlan table, Row row) {
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(
                cells,
                place -> SourceEncoding.isUnreadable(row.cell(place))
                                && !table.source().key().contains(place)
                        ? Row.ABSENT
                        : row.cell(place));
        return new Row(cells);
    }

    private static boolean isUnreadable(Row row, Stream<Integer> places) {
        return places.map(row::cell).anyMatch(SourceEncoding::isUnreadable);
    }

    private static boolean isOutside(TablePlan table, Row row) {
        Filter filter = table.filter();
        return filter != null && filter.condition().evaluate(row) == Truth.FALSE;
    }
}
