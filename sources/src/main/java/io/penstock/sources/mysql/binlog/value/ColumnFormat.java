package io.penstock.sources.mysql.binlog.value;

/**
 * How a column's values are laid out in row events.
 *
 * @param size the most bytes of a string; the bytes of a label or of a blob's length; digits; or bits
 * @param scale the digits after the point
 */
public record ColumnFormat(Type type, int size, int scale) {
    private static final int MAX_FRACTION_DIGITS = 6;

    public ColumnFormat {
        boolean isTime = type == Type.DATETIME || type == Type.TIMESTAMP || type == Type.TIME;
        if (isTime && scale > MAX_FRACTION_DIGITS) {
            throw Bytes.unreadable("a time has %d digits after the point".formatted(scale));
        }
    }

    public enum Type {
        INTEGER,
        FLOAT,
        DOUBLE,
        DECIMAL,
        BIT,
        YEAR,
        DATE,
        DATETIME,
        TIMESTAMP,
        TIME,
        ENUM,
        SET,
        STRING,
        BLOB,
        JSON,
        /** MariaDB's compressed columns. */
        PACKED_STRING,
        PACKED_BLOB
    }

    /** Reads a column's part of a table map's metadata. */
    public static ColumnFormat read(int code, Bytes metadata) {
        return switch (code) {
            case 1 -> new ColumnFormat(Type.INTEGER, 1, 0);
            case 2 -> new ColumnFormat(Type.INTEGER, 2, 0);
            case 9 -> new ColumnFormat(Type.INTEGER, 3, 0);
            case 3 -> new ColumnFormat(Type.INTEGER, 4, 0);
            case 8 -> new ColumnFormat(Type.INTEGER, 8, 0);
            case 4 -> new ColumnFormat(Type.FLOAT, metadata.u8(), 0);
            case 5 -> new ColumnFormat(Type.DOUBLE, metadata.u8(), 0);
            case 246 -> new ColumnFormat(Type.DECIMAL, metadata.u8(), metadata.u8());
            case 16 -> new ColumnFormat(Type.BIT, metadata.u8() + Byte.SIZE * metadata.u8(), 0);
            case 13 -> new ColumnFormat(Type.YEAR, 1, 0);
            case 10 -> new ColumnFormat(Type.DATE, 3, 0);
            case 17 -> new ColumnFormat(Type.TIMESTAMP, 4, metadata.u8());
            case 18 -> new ColumnFormat(Type.DATETIME, 5, metadata.u8());
            case 19 -> new ColumnFormat(Type.TIME, 3, metadata.u8());
            case 15 -> new ColumnFormat(Type.STRING, metadata.u16(), 0);
            case 141 -> new ColumnFormat(Type.PACKED_STRING, metadata.u16(), 0);
            // A vector and a geometry are blobs too.
            case 242, 252, 255 -> new ColumnFormat(Type.BLOB, metadata.u8(), 0);
            case 140 -> new ColumnFormat(Type.PACKED_BLOB, metadata.u8(), 0);
            case 245 -> new ColumnFormat(Type.JSON, metadata.u8(), 0);
            case 254 -> fixedString(metadata.u8(), metadata.u8());
            default -> throw Bytes.unreadable("a column has the unknown type " + code);
        };
    }

    /** ENUM and SET pose as CHAR, and a CHAR of over 255 bytes keeps two bits of its length, inverted, in the real type. */
    private static ColumnFormat fixedString(int realType, int size) {
        return switch (realType) {
            case 247 -> new ColumnFormat(Type.ENUM, size, 0);
            case 248 -> new ColumnFormat(Type.SET, size, 0);
            default -> new ColumnFormat(Type.STRING, size | (~realType & 0x30) << 4, 0);
        };
    }

    /** Returns how many bytes ahead of a value give its length. */
    public int lengthBytes() {
        return switch (type) {
            case STRING, PACKED_STRING -> size > 255 ? 2 : 1;
            case BLOB, JSON, PACKED_BLOB -> size;
            default -> 0;
        };
    }

    /** Moves past a value's length, if it has one, and returns how many bytes follow. */
    public int readLength(Bytes row) {
        return switch (type) {
            case INTEGER, FLOAT, DOUBLE, YEAR, DATE, ENUM, SET -> size;
            case DECIMAL -> Decimals.storedBytes(size, scale);
            case BIT -> (size + 7) / Byte.SIZE;
            case DATETIME, TIMESTAMP, TIME -> size + (scale + 1) / 2;
            case STRING, PACKED_STRING -> size > 255 ? row.u16() : row.u8();
            case BLOB, JSON, PACKED_BLOB -> (int) row.unsigned(size);
        };
    }
}
