package io.penstock.sources.mysql.binlog.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Arrays;

/** Reads a stretch of an array from front to back. Numbers are little-endian unless a method says otherwise. */
public final class Bytes {
    private final byte[] array;
    private final int end;
    private int at;

    public Bytes(byte[] array, int start, int end) {
        this.array = array;
        this.at = start;
        this.end = end;
    }

    public static PenstockException unreadable(String evidence) {
        return new PenstockException(
                ErrorCode.UNREADABLE_LOG,
                "Cannot read the binlog: %s. Skipping it could lose rows; report this, with the server's version."
                        .formatted(evidence));
    }

    /** MySQL stores only finite numbers. */
    public static double finite(double value) {
        if (!Double.isFinite(value)) {
            throw unreadable("a number is not finite");
        }
        return value;
    }

    public byte[] array() {
        return array;
    }

    public int position() {
        return at;
    }

    public int remaining() {
        return end - at;
    }

    /** Returns where the skipped bytes start. */
    public int skip(int count) {
        if (count < 0 || count > end - at) {
            throw unreadable("an event ends before its contents do");
        }
        at += count;
        return at - count;
    }

    public int u8() {
        return array[skip(1)] & 0xFF;
    }

    public int u16() {
        return (int) unsigned(2);
    }

    public long unsigned(int size) {
        int start = skip(size);
        long value = 0;
        for (int index = size - 1; index >= 0; index--) {
            value = value << Byte.SIZE | (array[start + index] & 0xFF);
        }
        return value;
    }

    public long signed(int size) {
        int spare = Long.SIZE - Byte.SIZE * size;
        return unsigned(size) << spare >> spare;
    }

    public long bigEndian(int size) {
        int start = skip(size);
        long value = 0;
        for (int index = 0; index < size; index++) {
            value = value << Byte.SIZE | (array[start + index] & 0xFF);
        }
        return value;
    }

    /** Reads the client protocol's length-encoded integer. */
    public long packed() {
        int first = u8();
        return first < 252 ? first : unsigned(first == 252 ? 2 : first == 253 ? 3 : 8);
    }

    /** Reads the integer of MySQL's newer formats: the low ones of its first byte count the bytes that follow. */
    public long varying() {
        int first = u8();
        int more = Integer.numberOfTrailingZeros(~first);
        return more == Long.BYTES ? unsigned(more) : (unsigned(more) << Byte.SIZE | first) >>> (more + 1);
    }

    public byte[] take(int count) {
        int start = skip(count);
        return Arrays.copyOfRange(array, start, at);
    }

    public Bytes slice(int count) {
        int start = skip(count);
        return new Bytes(array, start, at);
    }

    /** Returns what remains, to be read without moving this on. */
    public Bytes rest() {
        return new Bytes(array, at, end);
    }

    public String text(int count) {
        return new String(array, skip(count), count, UTF_8);
    }

    /** Returns a bit of the bitmap that starts at this place in the array. */
    public boolean bit(int bitmap, int index) {
        return (array[bitmap + (index >> 3)] >> (index & 7) & 1) != 0;
    }

    public int skipBitmap(int bits) {
        return skip((bits + 7) / Byte.SIZE);
    }
}
