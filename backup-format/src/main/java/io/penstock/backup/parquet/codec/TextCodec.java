package io.penstock.backup.parquet.codec;

import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import org.apache.parquet.format.SchemaElement;

/** Keeps a cell's bytes as they are. */
enum TextCodec implements CellCodec {
    STRING,
    JSON;

    @Override
    public SchemaElement type() {
        return this == JSON ? ParquetTypes.json() : ParquetTypes.string();
    }

    @Override
    public Fit write(byte[] cell, PlainValues out) {
        if (this == JSON && cell.length == 0) {
            return Fit.NONE;
        }
        out.putBinary(cell);
        return Fit.EXACT;
    }

    @Override
    public byte[] read(ByteBuffer page) {
        return PlainValues.getBinary(page);
    }
}
