package io.penstock.sources.mysql.binlog;

import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.List;

/** Takes in rows that the heap has no room for, and leaves out their large values, which may be of no use to any scope. */
final class OversizedRows {
    /** The length, in four bytes, that stands for such a value. No real one has it. */
    static final int LEFT_OUT = -1;

    private static final int SMALL_BYTES = 64 * 1024;

    private final InputStream in;
    private final List<ColumnFormat> fields;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    private OversizedRows(InputStream in, List<ColumnFormat> fields) {
        this.in = new BufferedInputStream(in);
        this.fields = fields;
    }

    /** Reads an event's rows to their end, and returns them after the bytes that are to come first. */
    static byte[] read(byte[] first, InputStream in, RowsEvent.Images images, List<ColumnFormat> fields)
            throws IOException {
        OversizedRows rows = new OversizedRows(in, fields);
        rows.out.write(first);
        while (rows.hasMore()) {
            if (images.before() != null) {
                rows.readImage(images.before());
            }
            if (images.withDiffs() && (rows.keep(1).packed() & 1) != 0) {
                rows.keepBitmap(RowImage.jsonColumnsOf(fields));
            }
            if (images.after() != null) {
                rows.readImage(images.after());
            }
        }
        return rows.out.toByteArray();
    }

    private boolean hasMore() throws IOException {
        in.mark(1);
        boolean any = in.read() >= 0;
        in.reset();
        return any;
    }

    private void readImage(BitSet present) throws IOException {
        Bytes nulls = keepBitmap(present.cardinality());
        int index = 0;
        for (int place = present.nextSetBit(0); place >= 0; place = present.nextSetBit(place + 1)) {
            if (!nulls.bit(0, index++)) {
                readValue(fields.get(place));
            }
        }
    }

    private void readValue(ColumnFormat field) throws IOException {
        byte[] prefix = take(field.lengthBytes());
        long length = Integer.toUnsignedLong(field.readLength(new Bytes(prefix, 0, prefix.length)));
        if (prefix.length == Integer.BYTES && length > SMALL_BYTES) {
            in.skipNBytes(length);
            out.write(new byte[] {LEFT_OUT, LEFT_OUT, LEFT_OUT, LEFT_OUT});
        } else {
            out.write(prefix);
            keep((int) length);
        }
    }

    private Bytes keepBitmap(int bits) throws IOException {
        return keep((bits + 7) / Byte.SIZE);
    }

    private Bytes keep(int length) throws IOException {
        Event.checkedSize((long) out.size() + length);
        byte[] bytes = take(length);
        out.write(bytes);
        return new Bytes(bytes, 0, length);
    }

    private byte[] take(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length != length) {
            throw new EOFException();
        }
        return bytes;
    }
}
