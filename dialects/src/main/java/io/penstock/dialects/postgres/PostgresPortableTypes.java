package io.penstock.dialects.postgres;

import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Postgres's half of the mapping between engines. */
public final class PostgresPortableTypes {
    private static final Pattern MODIFIER = Pattern.compile("\\((\\d{1,9})(?:,(-?\\d{1,9}))?\\)");
    private static final int MICROSECOND_DIGITS = 6;

    private PostgresPortableTypes() {}

    /** Takes a type as the server prints it. */
    public static PortableType of(String type) {
        Matcher modifier = MODIFIER.matcher(type);
        boolean modified = modifier.find();
        int size = modified ? Integer.parseInt(modifier.group(1)) : PortableType.UNBOUNDED;
        int fraction = modified ? size : MICROSECOND_DIGITS;
        return switch (PostgresCatalog.withoutModifier(type)) {
            case "boolean" -> PortableType.of(Family.BOOLEAN);
            case "smallint" -> PortableType.of(Family.INTEGER, Short.SIZE);
            case "integer" -> PortableType.of(Family.INTEGER, Integer.SIZE);
            case "bigint" -> PortableType.of(Family.INTEGER, Long.SIZE);
            case "numeric" ->
                modified ? decimal(size, Integer.parseInt(modifier.group(2))) : PortableType.of(Family.DECIMAL);
            case "real" -> PortableType.of(Family.FLOAT);
            case "double precision" -> PortableType.of(Family.DOUBLE);
            case "character varying", "character" -> PortableType.of(Family.TEXT, size);
            case "bytea" -> PortableType.of(Family.BYTES);
            case "bit" -> PortableType.of(modified ? Family.BITS : Family.TEXT, size);
            case "date" -> PortableType.of(Family.DATE);
            case "timestamp without time zone" -> PortableType.of(Family.TIMESTAMP, fraction);
            case "timestamp with time zone" -> PortableType.of(Family.INSTANT, fraction);
            case "time without time zone" -> PortableType.of(Family.TIME_OF_DAY, fraction);
            case "jsonb" -> PortableType.of(Family.JSON);
            case "uuid" -> PortableType.of(Family.UUID);
            default -> PortableType.of(Family.TEXT);
        };
    }

    /** Returns empty unless the type is an array with commas between its elements, as all but those of boxes have. */
    public static Optional<PortableType> elementOf(String type) {
        return Optional.of(type)
                .filter(array -> array.endsWith("[]") && !array.equals("box[]"))
                .map(array -> of(array.substring(0, array.length() - "[]".length())));
    }

    /** Returns the type that holds a portable one, as the server prints it. */
    public static String holding(PortableType type) {
        return switch (type.family()) {
            case BOOLEAN -> "boolean";
            case INTEGER -> type.size() <= Short.SIZE ? "smallint" : type.size() <= Integer.SIZE ? "integer" : "bigint";
            case DECIMAL -> type.isBounded() ? "numeric(%d,%d)".formatted(type.size(), type.scale()) : "numeric";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case TEXT -> type.size() > 0 ? "character varying(%d)".formatted(type.size()) : "text";
            case BYTES -> "bytea";
            case BITS -> "bit(%d)".formatted(type.size());
            case DATE -> "date";
            case TIMESTAMP -> "timestamp(%d) without time zone".formatted(type.size());
            case INSTANT -> "timestamp(%d) with time zone".formatted(type.size());
            case TIME_OF_DAY -> "time(%d) without time zone".formatted(type.size());
            case DURATION -> "interval";
            case JSON -> "jsonb";
            case UUID -> "uuid";
        };
    }

    /** Postgres lets the scale be negative, or above the precision. */
    private static PortableType decimal(int precision, int scale) {
        return new PortableType(
                Family.DECIMAL, scale < 0 ? precision - scale : Math.max(precision, scale), Math.max(scale, 0));
    }
}
