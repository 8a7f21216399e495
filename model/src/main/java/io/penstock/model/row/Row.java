package io.penstock.model.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.codec.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row's cells, each the source's own text for a value, in UTF-8. A cell can also be NULL, or absent: the log did
 * not say, because the value did not change. Rows never change, though they have two forms.
 */
public final class Row {
    /** This is told from an empty value by identity, as is {@link #ABSENT}. */
    public static final byte[] NULL = new byte[0];

    public static final byte[] ABSENT = new byte[0];

    private static final int CELL_OVERHEAD_BYTES = 24;
    private static final int NULL_TAG = 0;
    private static final int ABSENT_TAG = 1;
    private static final int LENGTH_BIAS = 2;

    /** For a row longer than this, one array gains little, and taking it apart doubles it for a moment. */
    private static final int MAX_LINE_BYTES = 4096;

    // The cells, or their line until one of them is asked for.
    private volatile Object content;
    private final int size;
    // Each queue asks, and on a later thread the cells are no longer in the processor's cache. It is zero until one
    // does.
    private int heapBytes;

    /** Takes the array over. */
    public Row(byte[][] cells) {
        this.content = cells;
        this.size = cells.length;
    }

    private Row(byte[] line, int size) {
        this.content = line;
        this.size = size;
        this.heapBytes = CELL_OVERHEAD_BYTES * (size + 1) + line.length - size;
    }

    /** Takes a {@link Line} of so many cells over. */
    public static Row ofLine(byte[] line, int size) {
        return line.length <= MAX_LINE_BYTES ? new Row(line, size) : new Row(Line.cells(line, size));
    }

    /** Returns the same row for a long way through queues: as one array, where it can be, it costs the collector a fraction. */
    public Row packed() {
        return content instanceof byte[][] cells && size > 1 && heapBytes() <= MAX_LINE_BYTES && !isPartial()
                ? new Row(Line.of(cells), size)
                : this;
    }

    /** Returns null unless the row is kept as a line. The caller must not change it. */
    public byte @Nullable [] line() {
        return content instanceof byte[] line ? line : null;
    }

    public static byte[] cellOf(@Nullable String text) {
        return text == null ? NULL : text.getBytes(UTF_8);
    }

    public int size() {
        return size;
    }

    public byte[] cell(int place) {
        return cells()[place];
    }

    private byte[][] cells() {
        Object now = content;
        if (now instanceof byte[] line) {
            now = Line.cells(line, size);
            content = now;
        }
        return (byte[][]) now;
    }

    public boolean isNull(int place) {
        return cell(place) == NULL;
    }

    public boolean isAbsent(int place) {
        return cell(place) == ABSENT;
    }

    public boolean hasValue(int place) {
        return !isNull(place) && !isAbsent(place);
    }

    /** Returns null for a cell without a value. */
    public @Nullable String text(int place) {
        return hasValue(place) ? new String(cell(place), UTF_8) : null;
    }

    public boolean isPartial() {
        if (line() != null) {
            return false;
        }
        for (byte[] cell : cells()) {
            if (cell == ABSENT) {
                return true;
            }
        }
        return false;
    }

    public boolean lacksAnyOf(List<Integer> places) {
        for (int place : places) {
            if (isAbsent(place)) {
                return true;
            }
        }
        return false;
    }

    /** Returns this row, with each absent cell taken from an earlier version of it. */
    public Row filledFrom(Row earlier) {
        if (!isPartial()) {
            return this;
        }
        byte[][] filled = new byte[size][];
        Arrays.setAll(filled, place -> isAbsent(place) ? earlier.cell(place) : cell(place));
        return new Row(filled);
    }

    public Row with(int place, byte[] cell) {
        byte[][] changed = cells().clone();
        changed[place] = cell;
        return new Row(changed);
    }

    /** A row that is kept as a line stays so. */
    public Row select(int[] places) {
        if (content instanceof byte[] line) {
            return new Row(Line.select(line, places));
        }
        byte[][] cells = cells();
        byte[][] selected = new byte[places.length][];
        for (int index = 0; index < places.length; index++) {
            selected[index] = cells[places[index]];
        }
        return new Row(selected);
    }

    /** Reverses {@link #select}, for places in rising order. Returns a row of that size, whose other cells are absent. */
    public Row spread(int[] places, int size) {
        if (size == this.size) {
            return this;
        }
        byte[][] spread = new byte[size][];
        Arrays.fill(spread, ABSENT);
        for (int index = 0; index < places.length; index++) {
            spread[places[index]] = cell(index);
        }
        return new Row(spread);
    }

    /** Returns the row with NULL in the cells that are added at its end. */
    public Row paddedTo(int size) {
        byte[][] padded = Arrays.copyOf(cells(), size);
        Arrays.fill(padded, this.size, size, NULL);
        return new Row(padded);
    }

    /** Returns roughly what it takes on the heap. */
    public long heapBytes() {
        if (heapBytes == 0) {
            long bytes = CELL_OVERHEAD_BYTES;
            for (byte[] cell : cells()) {
                bytes += CELL_OVERHEAD_BYTES + cell.length;
            }
            heapBytes = (int) Math.min(bytes, Integer.MAX_VALUE);
        }
        return heapBytes;
    }

    public void write(DataOutput out) throws IOException {
        Binary.writeVarLong(size, out);
        for (byte[] cell : cells()) {
            Binary.writeVarLong(tagOf(cell), out);
            out.write(cell);
        }
    }

    private static int tagOf(byte[] cell) {
        if (cell == NULL) {
            return NULL_TAG;
        }
        return cell == ABSENT ? ABSENT_TAG : cell.length + LENGTH_BIAS;
    }

    public static Row read(DataInput in) throws IOException {
        byte[][] cells = new byte[Binary.readVarInt(in)][];
        for (int place = 0; place < cells.length; place++) {
            int tag = Binary.readVarInt(in);
            cells[place] = tag == NULL_TAG ? NULL : tag == ABSENT_TAG ? ABSENT : new byte[tag - LENGTH_BIAS];
            in.readFully(cells[place]);
        }
        return new Row(cells);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof Row that) || that.size() != size()) {
            return false;
        }
        for (int place = 0; place < size; place++) {
            boolean same = (hasValue(place) && that.hasValue(place))
                    ? Arrays.equals(cell(place), that.cell(place))
                    : cell(place) == that.cell(place);
            if (!same) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(cells());
    }

    /** Shows no value, so that a row cannot reach a log by accident. */
    @Override
    public String toString() {
        return "Row of " + size + " cells";
    }
}
