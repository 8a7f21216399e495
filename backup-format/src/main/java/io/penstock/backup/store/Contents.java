package io.penstock.backup.store;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Reads an object's bytes into one array, without the copies that a growing buffer makes. */
final class Contents {
    /** A file channel takes as much direct memory as one call moves, and Flink allows little. */
    static final int SLICE_BYTES = 256 * 1024;

    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

    private Contents() {}

    /** Returns how many bytes to read at most, so that the caller can tell that an object is over its limit. */
    static int oneMoreThan(int limitBytes) {
        if (limitBytes < 0) {
            throw new IllegalArgumentException("Invalid limit: " + limitBytes);
        }
        return (int) Math.min(limitBytes + 1L, MAX_ARRAY_BYTES);
    }

    static byte[] read(InputStream stream, long lengthBytes, int mostBytes) throws IOException {
        byte[] bytes = new byte[(int) Math.min(lengthBytes, mostBytes)];
        int filled = 0;
        while (filled < bytes.length) {
            int count = stream.read(bytes, filled, Math.min(SLICE_BYTES, bytes.length - filled));
            if (count < 0) {
                throw new EOFException("it ended after %d of %d bytes".formatted(filled, lengthBytes));
            }
            filled += count;
        }
        return bytes;
    }
}
