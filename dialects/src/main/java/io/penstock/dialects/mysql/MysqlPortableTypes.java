package io.penstock.dialects.mysql;

import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.UUID;

/** MySQL's half of the mapping between engines. */
public final class MysqlPortableTypes {
    private static final int UNSIGNED_BIGINT_DIGITS = 20;
    private static final int MAX_DECIMAL_DIGITS = 65;
    private static final int MAX_DECIMAL_SCALE = 30;
    private static final int MAX_VARCHAR_CHARS = 1024;

    private MysqlPortableTypes() {}

    static PortableType of(MysqlType type) {
        return switch (type.family()) {
            case INTEGER -> integer(Byte.SIZE * type.integerBytes() + (type.unsigned() ? 1 : 0));
            case YEAR -> integer(Short.SIZE);
            case DECIMAL -> new PortableType(Family.DECIMAL, type.size(), type.scale());
            case FLOAT -> PortableType.of(Family.FLOAT);
            case DOUBLE -> PortableType.of(Family.DOUBLE);
            case BIT -> PortableType.of(Family.BITS, type.size());
            case DATE -> PortableType.of(Family.DATE);
            case DATETIME -> PortableType.of(Family.TIMESTAMP, type.size());
            case TIMESTAMP -> PortableType.of(Family.INSTANT, type.size());
            case TIME -> PortableType.of(Family.DURATION, type.size());
            case TEXT ->
                PortableType.of(Family.TEXT, type.name().endsWith("char") ? type.size() : PortableType.UNBOUNDED);
            case ENUM, SET, INET, UNKNOWN -> PortableType.of(Family.TEXT);
            case BYTES, GEOMETRY -> PortableType.of(Family.BYTES);
            case JSON -> PortableType.of(Family.JSON);
            case UUID -> PortableType.of(Family.UUID);
        };
    }

    /** Returns the type that comes nearest to holding a portable one, without its collation. */
    public static String holding(PortableType type) {
        return switch (type.family()) {
            case BOOLEAN -> "tinyint(1)";
            case INTEGER -> type.size() <= Short.SIZE ? "smallint" : type.size() <= Integer.SIZE ? "int" : "bigint";
            case DECIMAL -> {
                int scale = Math.min(type.isBounded() ? type.scale() : MAX_DECIMAL_SCALE, MAX_DECIMAL_SCALE);
                int digits = type.isBounded() ? type.size() - type.scale() + scale : MAX_DECIMAL_DIGITS;
                yield "decimal(%d,%d)".formatted(Math.min(digits, MAX_DECIMAL_DIGITS), scale);
            }
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case TEXT ->
                type.isBounded() && type.size() <= MAX_VARCHAR_CHARS
                        ? "varchar(%d)".formatted(type.size())
                        : "longtext";
            case BYTES -> "longblob";
            case BITS -> type.size() <= Long.SIZE ? "bit(%d)".formatted(type.size()) : "longtext";
            case DATE -> "date";
            // TIMESTAMP ends in 2038.
            case TIMESTAMP, INSTANT -> "datetime(%d)".formatted(type.size());
            case TIME_OF_DAY, DURATION -> "time(%d)".formatted(type.size());
            case JSON -> "json";
            case UUID -> "char(36)";
        };
    }

    private static PortableType integer(int signedBits) {
        return signedBits > Long.SIZE
                ? new PortableType(Family.DECIMAL, UNSIGNED_BIGINT_DIGITS, 0)
                : PortableType.of(
                        Family.INTEGER,
                        signedBits <= Short.SIZE ? Short.SIZE : signedBits <= Integer.SIZE ? Integer.SIZE : Long.SIZE);
    }
}
