package io.penstock.dialects.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, read from the way in which the catalog prints it.
 *
 * @param size the first number in brackets, or zero
 * @param scale the second, or zero
 * @param labels an ENUM's or a SET's
 * @param collation null unless it holds text
 */
public record MysqlType(
        String name,
        Family family,
        int size,
        int scale,
        boolean unsigned,
        boolean zeroFill,
        List<String> labels,
        @Nullable String collation) {
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "mediumint", "int", "bigint");
    private static final List<Integer> INTEGER_BYTES = List.of(1, 2, 3, 4, 8);
    private static final Set<String> BEYOND_THE_BASIC_PLANE = Set.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030");

    /** The labels in the binary character set that the catalog is sure to show exactly, and that are text as well. */
    private static final Pattern PLAIN_BYTES = Pattern.compile("[ -~&&[^?\\\\]]*");

    public enum Family {
        INTEGER,
        DECIMAL,
        FLOAT,
        DOUBLE,
        BIT,
        YEAR,
        DATE,
        DATETIME,
        TIMESTAMP,
        TIME,
        TEXT,
        ENUM,
        SET,
        BYTES,
        GEOMETRY,
        JSON,
        /** A type of MariaDB's own, which is text to a query, and bytes in the binlog. */
        UUID,
        INET,
        UNKNOWN
    }

    public static MysqlType of(Column column) {
        return parse(column.type(), column.collation());
    }

    public static MysqlType parse(String type, @Nullable String collation) {
        Tokens tokens = Tokens.of(type);
        String name = tokens.at(0).text().toLowerCase(Locale.ROOT);
        Family family = familyOf(name);
        List<Tokens> arguments = tokens.at(1).is("(") ? tokens.bracketed().split(",") : List.of();
        boolean labelled = family == Family.ENUM || family == Family.SET;
        boolean ofBytes = labelled && (collation == null || collation.equals("binary"));
        // The temporal formats from before 5.6 have no known length.
        boolean readable = labelled
                ? arguments.stream()
                        .allMatch(label -> label.size() == 1
                                && (!ofBytes
                                        || PLAIN_BYTES
                                                .matcher(label.at(0).text())
                                                .matches()))
                : !type.contains("/* mariadb-5.3") && !type.contains("/* 5.5");
        return new MysqlType(
                name,
                readable ? family : Family.UNKNOWN,
                labelled ? 0 : number(arguments, 0),
                labelled ? 0 : number(arguments, 1),
                tokens.has("unsigned"),
                tokens.has("zerofill"),
                labelled ? arguments.stream().map(label -> label.at(0).text()).toList() : List.of(),
                ofBytes ? "binary" : collation);
    }

    public String charset() {
        return collation == null ? "binary" : collation.replaceFirst("_.*", "");
    }

    public int integerBytes() {
        return INTEGER_BYTES.get(INTEGERS.indexOf(name));
    }

    /** Returns the most that a TEXT, a BLOB or a JSON holds; zero for any other type. */
    public long blobBytes() {
        return switch (name) {
            case "tinytext", "tinyblob" -> 0xFFL;
            case "text", "blob" -> 0xFFFFL;
            case "mediumtext", "mediumblob" -> 0xFF_FFFFL;
            case "longtext", "longblob", "json" -> 0xFFFF_FFFFL;
            default -> 0;
        };
    }

    /** The catalog prints a character of four bytes as a question mark, so such a label may not be the real one. */
    public boolean isDoubtful(String label) {
        return label.contains("?") && BEYOND_THE_BASIC_PLANE.contains(charset());
    }

    public boolean hasDoubtfulLabels() {
        return labels.stream().anyMatch(this::isDoubtful);
    }

    /** Returns what follows the type in a column's definition. */
    public String collationClause() {
        if ("binary".equals(collation)) {
            // This is the only collation of its character set, and a word that vtgate does not take after COLLATE.
            return " CHARACTER SET binary";
        }
        return collation == null ? "" : " CHARACTER SET %s COLLATE %s".formatted(charset(), collation);
    }

    /** Returns a text in SQL, as a column of this type would hold and compare it. */
    public String collated(String text) {
        return "CONVERT(%s USING %s)%s"
                .formatted(text, charset(), charset().equals("binary") ? "" : " COLLATE " + collation);
    }

    /** Returns a cell as a constant that this type stores, and compares with, exactly. */
    public String literal(byte[] cell) {
        StringBuilder sql = new StringBuilder();
        appendLiteral(sql, cell);
        return sql.toString();
    }

    public void appendLiteral(StringBuilder sql, byte[] cell) {
        switch (family) {
            case INTEGER, DECIMAL, YEAR -> sql.append(only("-.", 10, cell, 0));
            // As a string it would be rounded twice, and without an exponent it would be a decimal.
            case FLOAT -> appendDouble(sql, Float.parseFloat(new String(cell, ISO_8859_1)));
            case DOUBLE -> appendDouble(sql, Double.parseDouble(new String(cell, ISO_8859_1)));
            case BIT -> sql.append("b'").append(only("", 2, cell, 0)).append('\'');
            case BYTES, GEOMETRY ->
                sql.append("X'").append(only("", 16, cell, 2)).append('\'');
            case DATETIME, TIMESTAMP -> MysqlSql.appendText(sql, withoutZone(cell));
            case DATE, TIME, TEXT, ENUM, SET, JSON, UUID, INET, UNKNOWN -> MysqlSql.appendText(sql, cell);
        }
    }

    /** Serves a list of rows that follows IN. MariaDB compares those without converting their text, and then silently finds no match. */
    public void appendInOwnCharset(StringBuilder sql, byte[] cell) {
        boolean converted = collation != null && !Set.of("binary", "utf8mb4").contains(charset());
        sql.append(converted ? "CONVERT(" : "");
        appendLiteral(sql, cell);
        sql.append(converted ? " USING %s) COLLATE %s".formatted(charset(), collation) : "");
    }

    /** Our sessions are in UTC, and MariaDB takes no zone in a constant. */
    public static byte[] withoutZone(byte[] timestamp) {
        int zone = timestamp.length - "+00".length();
        return timestamp[zone] == '+' ? Arrays.copyOf(timestamp, zone) : timestamp;
    }

    static void appendDouble(StringBuilder sql, double value) {
        String text = Doubles.shortest(value);
        sql.append(text).append(text.contains("E") ? "" : "E0");
    }

    /** These characters go without escapes, so they are checked to be what they should. */
    private static String only(String symbols, int radix, byte[] cell, int start) {
        for (int at = start; at < cell.length; at++) {
            if (cell[at] < 0 || (Character.digit(cell[at], radix) < 0 && symbols.indexOf(cell[at]) < 0)) {
                throw new IllegalArgumentException("Invalid digit in a cell");
            }
        }
        return new String(cell, start, cell.length - start, ISO_8859_1);
    }

    private static int number(List<Tokens> arguments, int index) {
        return index < arguments.size() && arguments.get(index).at(0).kind() == Token.Kind.NUMBER
                ? Integer.parseInt(arguments.get(index).at(0).text())
                : 0;
    }

    private static Family familyOf(String name) {
        return switch (name) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> Family.INTEGER;
            case "decimal" -> Family.DECIMAL;
            case "float" -> Family.FLOAT;
            case "double" -> Family.DOUBLE;
            case "bit" -> Family.BIT;
            case "year" -> Family.YEAR;
            case "date" -> Family.DATE;
            case "datetime" -> Family.DATETIME;
            case "timestamp" -> Family.TIMESTAMP;
            case "time" -> Family.TIME;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Family.TEXT;
            case "enum" -> Family.ENUM;
            case "set" -> Family.SET;
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" -> Family.BYTES;
            case "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geomcollection",
                    "geometrycollection" -> Family.GEOMETRY;
            case "json" -> Family.JSON;
            case "uuid" -> Family.UUID;
            case "inet4", "inet6" -> Family.INET;
            default -> Family.UNKNOWN;
        };
    }
}
