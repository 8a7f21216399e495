package io.penstock.model.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A whole row's cells in one array, with a tab after each and a line feed after the last. A backslash escapes those, and {@code \N} is NULL.
 * That is the text format of Postgres's COPY, so rows pass from one such server to another as they are.
 */
public final class Line {
    private static final String ESCAPED = "\b\f\n\r\t\u000b";
    private static final String ESCAPE_LETTERS = "bfnrtv";
    private static final byte[] NULL = {'\\', 'N'};

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    private Line() {}

    /** Returns a cell as a line has it, which is mostly the same array. */
    public static byte[] escaped(byte[] cell) {
        if (cell == Row.ABSENT) {
            throw new IllegalArgumentException("A partial row has no line");
        } else if (cell == Row.NULL) {
            return NULL;
        }
        if (isPlain(cell)) {
            return cell;
        }
        int escapes = 0;
        for (byte next : cell) {
            escapes += needsEscape(next) ? 1 : 0;
        }
        byte[] text = new byte[cell.length + escapes];
        int at = 0;
        for (byte next : cell) {
            if (needsEscape(next)) {
                text[at++] = '\\';
                text[at++] = next == '\\' ? next : (byte) ESCAPE_LETTERS.charAt(ESCAPED.indexOf(next));
            } else {
                text[at++] = next;
            }
        }
        return text;
    }

    /** There must be at least one cell. */
    static byte[] of(byte[][] cells) {
        byte[][] texts = new byte[cells.length][];
        int length = cells.length;
        for (int place = 0; place < cells.length; place++) {
            texts[place] = escaped(cells[place]);
            length += texts[place].length;
        }
        byte[] line = new byte[length];
        int at = 0;
        for (byte[] text : texts) {
            System.arraycopy(text, 0, line, at, text.length);
            at += text.length;
            line[at++] = '\t';
        }
        line[length - 1] = '\n';
        return line;
    }

    static byte[][] cells(byte[] line, int count) {
        byte[][] cells = new byte[count][];
        int start = 0;
        for (int place = 0; place < count; place++) {
            start = readCell(line, start, cells, place);
        }
        if (start != line.length) {
            throw new IllegalStateException("A line has more than " + count + " cells");
        }
        return cells;
    }

    static byte[][] select(byte[] line, int[] places) {
        byte[][] cells = new byte[places.length][];
        int start = 0;
        int reached = 0;
        for (int index = 0; index < places.length; index++) {
            if (places[index] < reached) {
                start = 0;
                reached = 0;
            }
            while (reached < places[index]) {
                reached += line[start++] == '\t' ? 1 : 0;
            }
            start = readCell(line, start, cells, index);
            reached++;
        }
        return cells;
    }

    /** Returns false if the cell has a backslash or a low control character. The test looks at eight bytes at a time. */
    private static boolean isPlain(byte[] cell) {
        long found = 0;
        int at = 0;
        for (; at + Long.BYTES <= cell.length; at += Long.BYTES) {
            long word = (long) WORDS.get(cell, at);
            found |= hasByteBelow(word, '\r' + 1) | hasByteBelow(word ^ (EACH_BYTE * '\\'), 1);
        }
        for (; at < cell.length; at++) {
            found |= needsEscape(cell[at]) ? 1 : 0;
        }
        return found == 0;
    }

    /** Returns other than zero if the word has such a byte, since taking the limit from it sets its high bit. */
    private static long hasByteBelow(long word, int limit) {
        return (word - EACH_BYTE * limit) & ~word & (EACH_BYTE << 7);
    }

    private static boolean needsEscape(byte next) {
        return next == '\\' || next == '\n' || next == '\r' || next == '\t';
    }

    /** Returns where the next cell starts. */
    private static int readCell(byte[] line, int start, byte[][] into, int index) {
        int end = start;
        boolean hasEscapes = false;
        for (; line[end] != '\t' && line[end] != '\n'; end++) {
            hasEscapes |= line[end] == '\\';
        }
        into[index] = hasEscapes ? unescaped(line, start, end) : Arrays.copyOfRange(line, start, end);
        return end + 1;
    }

    private static byte[] unescaped(byte[] line, int start, int end) {
        if (Arrays.equals(line, start, end, NULL, 0, NULL.length)) {
            return Row.NULL;
        }
        int length = 0;
        for (int at = start; at < end; at += line[at] == '\\' ? 2 : 1) {
            length++;
        }
        byte[] cell = new byte[length];
        int at = start;
        for (int index = 0; index < length; index++) {
            byte next = line[at++];
            if (next == '\\') {
                next = line[at++];
                int letter = ESCAPE_LETTERS.indexOf(next);
                next = letter < 0 ? next : (byte) ESCAPED.charAt(letter);
            }
            cell[index] = next;
        }
        return cell;
    }
}
