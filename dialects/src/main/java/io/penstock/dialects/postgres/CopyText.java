package io.penstock.dialects.postgres;

import io.penstock.model.row.Row;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.postgresql.copy.CopyOut;

/** COPY's text format, read a line at a time and written into a buffer. */
public final class CopyText {
    private static final String ESCAPED = "\b\f\n\r\t\u000b";
    private static final String ESCAPE_LETTERS = "bfnrtv";
    private static final int INITIAL_BYTES = 128 * 1024;

    private byte[] buffer = new byte[INITIAL_BYTES];
    private int size;

    /** Passes on each row as it arrives, and returns how many there were. */
    public static long readAll(CopyOut copy, int columns, Consumer<Row> rows) throws SQLException {
        long count = 0;
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
            rows.accept(parse(line, columns));
            count++;
        }
        return count;
    }

    /** Reads a line as the server writes it, with its line feed. */
    public static Row parse(byte[] line, int columns) {
        byte[][] cells = new byte[columns][];
        int at = 0;
        for (int place = 0; place < columns; place++) {
            int start = at;
            boolean escaped = false;
            for (; line[at] != '\t' && line[at] != '\n'; at++) {
                escaped |= line[at] == '\\';
            }
            cells[place] = escaped ? unescape(line, start, at) : Arrays.copyOfRange(line, start, at);
            at++;
        }
        if (at != line.length) {
            throw new IllegalStateException("A copied line has more than " + columns + " columns");
        }
        return new Row(cells);
    }

    private static byte[] unescape(byte[] line, int start, int end) {
        if (end - start == 2 && line[start + 1] == 'N' && line[start] == '\\') {
            return Row.NULL;
        }
        byte[] cell = new byte[end - start];
        int length = 0;
        int at = start;
        while (at < end) {
            byte next = line[at++];
            if (next == '\\') {
                next = line[at++];
                int letter = ESCAPE_LETTERS.indexOf(next);
                next = letter < 0 ? next : (byte) ESCAPED.charAt(letter);
            }
            cell[length++] = next;
        }
        return Arrays.copyOf(cell, length);
    }

    /** Adds a line of the row's cells at the places. */
    public void append(Row row, int[] places) {
        for (int place : places) {
            byte[] cell = row.cell(place);
            reserve(2 * cell.length + 3);
            if (row.hasValue(place)) {
                appendEscaped(cell);
            } else if (row.isNull(place)) {
                buffer[size++] = '\\';
                buffer[size++] = 'N';
            } else {
                throw new IllegalArgumentException("Cannot load a partial row");
            }
            buffer[size++] = '\t';
        }
        buffer[size - 1] = '\n';
    }

    private void appendEscaped(byte[] cell) {
        byte[] out = buffer;
        int at = size;
        for (byte next : cell) {
            if (next == '\\' || next == '\n' || next == '\r' || next == '\t') {
                out[at++] = '\\';
                out[at++] = next == '\\' ? next : (byte) ESCAPE_LETTERS.charAt(ESCAPED.indexOf(next));
            } else {
                out[at++] = next;
            }
        }
        size = at;
    }

    private void reserve(int bytes) {
        if (buffer.length - size < bytes) {
            buffer = Arrays.copyOf(buffer, Math.max(size + bytes, buffer.length * 2));
        }
    }

    /** The first {@link #size} bytes are the lines so far. */
    public byte[] buffer() {
        return buffer;
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
        if (buffer.length > INITIAL_BYTES) {
            buffer = new byte[INITIAL_BYTES];
        }
    }
}
