package io.penstock.sinks.stream.event;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.util.Base64;
import java.util.BitSet;

/** One bit is a boolean. More are bytes, the least significant first. */
record BitsFormat(int size) implements CellFormat {
    @Override
    public void write(byte[] cell, ByteArrayBuilder out) {
        if (size == 1) {
            out.write(cell[0] == '1' ? PlainFormat.TRUE : PlainFormat.FALSE);
            return;
        }
        byte[] bytes = new byte[(cell.length + Byte.SIZE - 1) / Byte.SIZE];
        for (int bit = 0; bit < cell.length; bit++) {
            bytes[bit / Byte.SIZE] |= (byte) ((cell[cell.length - 1 - bit] - '0') << (bit % Byte.SIZE));
        }
        JsonBytes.writeString(Base64.getEncoder().encode(bytes), out);
    }

    @Override
    public String read(JsonParser parser) throws IOException {
        if (size == 1) {
            return parser.getBooleanValue() ? "1" : "0";
        }
        BitSet bits = BitSet.valueOf(parser.getBinaryValue());
        StringBuilder digits = new StringBuilder();
        for (int bit = size - 1; bit >= 0; bit--) {
            digits.append(bits.get(bit) ? '1' : '0');
        }
        return digits.toString();
    }
}
