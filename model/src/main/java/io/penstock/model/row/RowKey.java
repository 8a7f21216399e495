package io.penstock.model.row;

import io.penstock.model.codec.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row's table and key, as canonical bytes: the key's cells, each ended by 0xFF, which UTF-8 never holds. Both the
 * bytes and the hash code decide where state is stored, so neither may ever change.
 */
public final class RowKey {
    public static final byte END_OF_CELL = (byte) 0xFF;

    private final long table;
    private final byte[] bytes;
    private final int hash;

    public RowKey(long table, byte[] bytes) {
        this.table = table;
        this.bytes = bytes;
        this.hash = 31 * Long.hashCode(table) + Arrays.hashCode(bytes);
    }

    /** Takes the key's cells, in the key's order. */
    public static RowKey of(long table, Row values) {
        int length = values.size();
        for (int place = 0; place < values.size(); place++) {
            length += values.cell(place).length;
        }
        byte[] bytes = new byte[length];
        int at = 0;
        for (int place = 0; place < values.size(); place++) {
            byte[] cell = values.cell(place);
            System.arraycopy(cell, 0, bytes, at, cell.length);
            at += cell.length;
            bytes[at++] = END_OF_CELL;
        }
        return new RowKey(table, bytes);
    }

    public static RowKey of(long table, Row row, int[] places) {
        return of(table, row.select(places));
    }

    public long table() {
        return table;
    }

    /** Returns the same cells, as a key of another table. */
    public RowKey in(long otherTable) {
        return new RowKey(otherTable, bytes);
    }

    /** Returns the key's cells, in the key's order. */
    public Row values() {
        List<byte[]> cells = new ArrayList<>(2);
        int start = 0;
        for (int at = 0; at < bytes.length; at++) {
            if (bytes[at] == END_OF_CELL) {
                cells.add(Arrays.copyOfRange(bytes, start, at));
                start = at + 1;
            }
        }
        return new Row(cells.toArray(byte[][]::new));
    }

    /** The caller must not change the bytes. */
    public byte[] bytes() {
        return bytes;
    }

    public int sizeBytes() {
        return bytes.length;
    }

    public void write(DataOutput out) throws IOException {
        out.writeLong(table);
        Binary.writeBytes(bytes, out);
    }

    public static RowKey read(DataInput in) throws IOException {
        return new RowKey(in.readLong(), Binary.readBytes(in));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey that && table == that.table && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
