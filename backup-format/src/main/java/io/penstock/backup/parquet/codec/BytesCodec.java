package io.penstock.backup.parquet.codec;

import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** Stores the bytes that a cell spells in hexadecimal. */
final class BytesCodec implements CellCodec {
    private static final int PREFIX_LENGTH = 2;

    @Override
    public SchemaElement type() {
        return ParquetTypes.plain(Type.BYTE_ARRAY);
    }

    @Override
    public Fit write(byte[] cell, PlainValues out) {
        if (cell.length < PREFIX_LENGTH || cell.length % 2 != 0 || cell[0] != '\\' || cell[1] != 'x') {
            return Fit.NONE;
        }
        int length = (cell.length - PREFIX_LENGTH) / 2;
        ByteBuffer page = out.room(Integer.BYTES + length);
        int start = page.position();
        page.putInt(length);
        for (int at = PREFIX_LENGTH; at < cell.length; at += 2) {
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
        byte[] cell = new byte[PREFIX_LENGTH + 2 * PlainValues.getLength(page)];
        cell[0] = '\\';
        cell[1] = 'x';
        for (int at = PREFIX_LENGTH; at < cell.length; at += 2) {
            Digits.putHex(page.get(), cell, at);
        }
        return cell;
    }
}
