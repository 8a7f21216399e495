package io.penstock.backup.parquet.codec;

import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import org.apache.parquet.format.SchemaElement;

/** Reads a UUID from its 16 bytes, as files of the first version have it. */
final class UuidCodec implements CellCodec {
    private static final int TEXT_LENGTH = 36;
    private static final int[] HYPHEN_PLACES = {8, 13, 18, 23};
    private static final int[] PAIR_PLACES = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};

    @Override
    public SchemaElement type() {
        return ParquetTypes.uuid();
    }

    @Override
    public Fit write(byte[] cell, PlainValues out) {
        throw new UnsupportedOperationException("A UUID is written as text");
    }

    @Override
    public byte[] read(ByteBuffer page) {
        byte[] cell = new byte[TEXT_LENGTH];
        for (int at : HYPHEN_PLACES) {
            cell[at] = '-';
        }
        for (int at : PAIR_PLACES) {
            Digits.putHex(page.get(), cell, at);
        }
        return cell;
    }
}
