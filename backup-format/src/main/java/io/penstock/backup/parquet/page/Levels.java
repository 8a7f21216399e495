package io.penstock.backup.parquet.page;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;

/** A page's definition or repetition levels, between a byte for each and Parquet's run-length encoding. */
final class Levels {
    private static final int FIRST_SLAB_BYTES = 64;
    private static final int MAX_SLAB_BYTES = 8192;

    private Levels() {}

    /** Encodes the given bits of each entry. */
    static byte[] encode(byte[] entries, int count, int shift, int bits) throws IOException {
        if (bits == 0) {
            return new byte[0];
        }
        try (var encoder = new RunLengthBitPackingHybridEncoder(
                bits, FIRST_SLAB_BYTES, MAX_SLAB_BYTES, HeapByteBufferAllocator.getInstance())) {
            for (int index = 0; index < count; index++) {
                encoder.writeInt(entries[index] >> shift & ((1 << bits) - 1));
            }
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            encoder.toBytes().writeAllTo(out);
            return out.toByteArray();
        }
    }

    static byte[] decode(byte[] file, int offset, int length, int count, int bits) throws IOException {
        byte[] levels = new byte[count];
        if (bits > 0) {
            var decoder = new RunLengthBitPackingHybridDecoder(bits, new ByteArrayInputStream(file, offset, length));
            for (int index = 0; index < count; index++) {
                levels[index] = (byte) decoder.readInt();
            }
        }
        return levels;
    }
}
