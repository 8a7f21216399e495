package io.penstock.sources.mysql.shared.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.mysql.Doubles;
import io.penstock.model.row.Row;
import io.penstock.sources.mysql.binlog.value.Bytes;
import java.util.Arrays;
import java.util.HexFormat;

/** The text forms that a query and the binlog do not give by themselves. Both paths go through these, so that they agree. */
public final class Cells {
    private static final byte[] UTC = "+00".getBytes(UTF_8);

    private Cells() {}

    public static byte[] ofBytes(byte[] bytes) {
        byte[] cell = new byte[2 + 2 * bytes.length];
        cell[0] = '\\';
        cell[1] = 'x';
        for (int index = 0; index < bytes.length; index++) {
            cell[2 + 2 * index] = (byte) HexFormat.of().toHighHexDigit(bytes[index]);
            cell[3 + 2 * index] = (byte) HexFormat.of().toLowHexDigit(bytes[index]);
        }
        return cell;
    }

    /** Makes the cell from big-endian bytes. */
    public static byte[] ofBits(byte[] bytes, int count) {
        long bits = new Bytes(bytes, 0, bytes.length).bigEndian(bytes.length);
        byte[] cell = new byte[count];
        for (int index = 0; index < count; index++) {
            cell[index] = (byte) ('0' + (bits >>> (count - 1 - index) & 1));
        }
        return cell;
    }

    /** A FLOAT is given as the double that equals it. */
    public static byte[] ofDouble(double value) {
        return Row.cellOf(Doubles.shortest(value));
    }

    public static byte[] ofInstant(byte[] utcTimestamp) {
        byte[] cell = Arrays.copyOf(utcTimestamp, utcTimestamp.length + UTC.length);
        System.arraycopy(UTC, 0, cell, utcTimestamp.length, UTC.length);
        return cell;
    }
}
