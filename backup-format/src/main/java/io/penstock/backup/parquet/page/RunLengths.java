package io.penstock.backup.parquet.page;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;

/** Parquet's run-length encoding, in which a page has its levels and the numbers of its dictionary's values. */
final class RunLengths {
    private static final int FIRST_SLAB_BYTES = 64;
    private static final int MAX_SLAB_BYTES = 8192;

    /** Hears each number with its place. */
    interface Numbers {
        void accept(int number, int index);
    }

    private RunLengths() {}

    /** The numbers come by their places. */
    static byte[] encode(IntUnaryOperator numbers, int count, int bits) throws IOException {
        if (bits == 0) {
            return new byte[0];
        }
        try (var encoder = new RunLengthBitPackingHybridEncoder(
                bits, FIRST_SLAB_BYTES, MAX_SLAB_BYTES, HeapByteBufferAllocator.getInstance())) {
            for (int index = 0; index < count; index++) {
                encoder.writeInt(numbers.applyAsInt(index) & ((1 << bits) - 1));
            }
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            encoder.toBytes().writeAllTo(out);
            return out.toByteArray();
        }
    }

    static void decode(byte[] bytes, int offset, int length, int count, int bits, Numbers numbers) throws IOException {
        var decoder = new RunLengthBitPackingHybridDecoder(bits, new ByteArrayInputStream(bytes, offset, length));
        for (int index = 0; index < count; index++) {
            numbers.accept(decoder.readInt(), index);
        }
    }

    static byte[] decodeLevels(byte[] file, int offset, int length, int count, int bits) throws IOException {
        byte[] levels = new byte[count];
        if (bits > 0) {
            decode(file, offset, length, count, bits, (level, index) -> levels[index] = (byte) level);
        }
        return levels;
    }
}
