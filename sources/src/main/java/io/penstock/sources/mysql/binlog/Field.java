package io.penstock.sources.mysql.binlog;

/**
 * How a column's values are laid out in row events.
 *
 * @param size the most bytes of a string; the bytes of a label or of a blob's length; digits; or bits
 * @param scale the digits after the point
 */
public record Field(Type type, int size, int scale) {
    private static final int MAX_FRACTION_DIGITS = 6;

    public Field {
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
    static Field read(int code, Bytes metadata) {
        return switch (code) {
            case 1 -> new Field(Type.INTEGER, 1, 0);
            case 2 -> new Field(Type.INTEGER, 2, 0);
            case 9 -> new Field(Type.INTEGER, 3, 0);
            case 3 -> new Field(Type.INTEGER, 4, 0);
            case 8 -> new Field(Type.INTEGER, 8, 0);
            case 4 -> new Field(Type.FLOAT, metadata.u8(), 0);
            case 5 -> new Field(Type.DOUBLE, metadata.u8(), 0);
            case 246 -> new Field(Type.DECIMAL, metadata.u8(), metadata.u8());
            case 16 -> new Field(Type.BIT, metadata.u8() + Byte.SIZE * metadata.u8(), 0);
            case 13 -> new Field(Type.YEAR, 1, 0);
            case 10 -> new Field(Type.DATE, 3, 0);
            case 17 -> new Field(Type.TIMESTAMP, 4, metadata.u8());
            case 18 -> new Field(Type.DATETIME, 5, metadata.u8());
            case 19 -> new Field(Type.TIME, 3, metadata.u8());
            case 15 -> new Field(Type.STRING, metadata.u16(), 0);
            case 141 -> new Field(Type.PACKED_STRING, metadata.u16(), 0);
            // A vector and a geometry are blobs too.
            case 242, 252, 255 -> new Field(Type.BLOB, metadata.u8(), 0);
            case 140 -> new Field(Type.PACKED_BLOB, metadata.u8(), 0);
            case 245 -> new Field(Type.JSON, metadata.u8(), 0);
            case 254 -> fixedString(metadata.u8(), metadata.u8());
            default -> throw Bytes.unreadable("a column has the unknown type " + code);
        };
    }

    /** ENUM and SET pose as CHAR, and a CHAR of over 255 bytes keeps two bits of its length, inverted, in the real type. */
    private static Field fixedString(int realType, int size) {
        return switch (realType) {
            case 247 -> new Field(Type.ENUM, size, 0);
            case 248 -> new Field(Type.SET, size, 0);
            default -> new Field(Type.STRING, size | (~realType & 0x30) << 4, 0);
        };
    }

    /** Moves past a value's length, if it has one, and returns how many bytes follow. */
    int readLength(Bytes row) {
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
