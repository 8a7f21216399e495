package io.penstock.backup.parquet.codec;

import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import org.apache.parquet.format.SchemaElement;

/** Stores a UUID as its 16 bytes. */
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
        if (cell.length != TEXT_LENGTH) {
            return Fit.NONE;
        }
        for (int at : HYPHEN_PLACES) {
            if (cell[at] != '-') {
                return Fit.NONE;
            }
        }
        ByteBuffer page = out.room(PAIR_PLACES.length);
        int start = page.position();
        for (int at : PAIR_PLACES) {
            int value = Digits.hexPair(cell, at);
            if (value < 0) {
                page.position(start);
                return Fit.NONE;
            }
            page.put((byte) value);
        }
        return Digits.hasUpperCase(cell) ? Fit.RESPELLED : Fit.EXACT;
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
