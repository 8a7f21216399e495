package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.row.Line;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.RowSize;
import io.penstock.model.table.TablePlan;
import java.io.ByteArrayOutputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/** Rows through COPY, in its text format. */
public final class CopyText {
    private static final int SEND_BYTES = 64 * 1024;

    private static final int MAX_NAMED_BYTES = 256;

    private final CopyIn copy;
    private final byte[] buffer;
    private int size;

    private CopyText(CopyIn copy, int bufferBytes) {
        this.copy = copy;
        this.buffer = new byte[bufferBytes];
    }

    /** Reads a COPY of those expressions of the table. Passes on each row as it arrives, and returns how many there were. */
    public static long readAll(
            Session session, CopyOut copy, TablePlan table, List<String> selected, Consumer<Row> rows)
            throws SQLException {
        CopyMessages lines = new CopyMessages(session, copy);
        long count = 0;
        for (int length = lines.next(); length != CopyMessages.END; length = lines.next()) {
            // Escapes can double a row.
            if (length > 2 * RowSize.MAX_BYTES) {
                throw RowSize.refusal(table, nameOf(skim(lines, length, selected.size()), table, selected), length);
            }
            rows.accept(Row.ofLine(lines.read(length), selected.size()));
            count++;
        }
        return count;
    }

    /** Sends the cells at the places, which are in rising order, of each row as it is spelled for the target. It then ends the COPY. */
    public static void writeAll(CopyIn copy, List<Row> rows, UnaryOperator<Row> spelling, int[] places)
            throws SQLException {
        CopyText text = new CopyText(copy, (int) Math.min(SEND_BYTES, 1024L * rows.size() + 1));
        for (Row row : rows) {
            text.add(spelling.apply(row), places);
        }
        text.send();
        copy.endCopy();
    }

    /** Reads a line, and keeps only the start of each cell. */
    private static Row skim(CopyMessages lines, int length, int columns) throws SQLException {
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        int inCell = 0;
        for (int left = length; left > 0; left -= SEND_BYTES) {
            for (byte next : lines.read(Math.min(left, SEND_BYTES))) {
                inCell = next == '\t' || next == '\n' ? 0 : inCell + 1;
                // A cell must not end within an escape.
                if (inCell <= MAX_NAMED_BYTES) {
                    kept.write(inCell == MAX_NAMED_BYTES ? '~' : next);
                }
            }
        }
        return Row.ofLine(kept.toByteArray(), columns);
    }

    private static String nameOf(Row row, TablePlan table, List<String> selected) {
        int[] places = table.source().keyColumns().stream()
                .mapToInt(column -> selected.indexOf(PostgresSql.quote(column.name())))
                .toArray();
        return places.length == 0 || IntStream.of(places).anyMatch(place -> place < 0)
                ? "a row"
                : "the row " + RowNames.of(table, RowKey.of(table.id(), row, places));
    }

    private void add(Row row, int[] places) throws SQLException {
        byte[] line = places.length == row.size() ? row.line() : null;
        if (line != null) {
            add(line);
            return;
        }
        for (int place : places) {
            add(Line.escaped(row.cell(place)));
            buffer[size++] = '\t';
        }
        buffer[size - 1] = '\n';
    }

    /** This leaves room for one more byte. */
    private void add(byte[] text) throws SQLException {
        if (text.length >= buffer.length - size) {
            send();
        }
        if (text.length >= buffer.length) {
            for (int sent = 0; sent < text.length; sent += SEND_BYTES) {
                copy.writeToCopy(text, sent, Math.min(text.length - sent, SEND_BYTES));
            }
        } else {
            System.arraycopy(text, 0, buffer, size, text.length);
            size += text.length;
        }
    }

    private void send() throws SQLException {
        copy.writeToCopy(buffer, 0, size);
        size = 0;
    }
}
