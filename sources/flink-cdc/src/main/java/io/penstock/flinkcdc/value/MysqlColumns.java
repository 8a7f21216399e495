package io.penstock.flinkcdc.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.flinkcdc.value.ColumnReader.Trust;
import io.penstock.model.table.Column;
import io.penstock.sources.mysql.shared.query.Cells;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which of Debezium's values are exact, by MySQL's types. */
public final class MysqlColumns {
    /** Debezium reads labels from DDL, and mangles those with commas, quotes or backslashes. */
    private static final Pattern PLAIN_LABEL = Pattern.compile("[\\w .-]+");

    private static final char REPLACEMENT = 0xFFFD;

    private MysqlColumns() {}

    public static ColumnReader readerOf(Column column) {
        MysqlType type = MysqlType.of(column);
        return switch (type.family()) {
            case INTEGER -> ColumnReader.integers(type.unsigned());
            case DECIMAL -> ColumnReader.decimals(Trust.FULL, type.scale());
            case TEXT -> textOf(type);
            case ENUM ->
                type.labels().stream().allMatch(PLAIN_LABEL.asMatchPredicate())
                        ? ColumnReader.strings(Trust.VALUES, type.labels()::contains)
                        : ColumnReader.NEVER;
            case BYTES -> new ColumnReader(Trust.FULL, (schema, value) -> printBytes(type, value));
            case DATE, DATETIME, TIMESTAMP -> TimeReader.of(column.portable().family(), type.size());
            case FLOAT, DOUBLE, BIT, YEAR, TIME, SET, GEOMETRY, JSON, UUID, INET, UNKNOWN -> ColumnReader.NEVER;
        };
    }

    /** Debezium decodes the binlog's text with Java's tables, which for other character sets are not MySQL's. */
    private static ColumnReader textOf(MysqlType type) {
        return switch (type.charset()) {
            case "utf8mb4", "utf8mb3", "utf8" ->
                ColumnReader.strings(Trust.FULL, text -> text.indexOf(REPLACEMENT) < 0);
            case "ascii" ->
                ColumnReader.strings(Trust.FULL, text -> text.chars().allMatch(code -> code < 0x80));
            case "latin1" ->
                ColumnReader.strings(
                        Trust.FULL,
                        text -> text.chars().allMatch(code -> code < 0x80 || (code >= 0xA0 && code <= 0xFF)));
            default -> ColumnReader.NEVER;
        };
    }

    /** The binlog leaves out the zeros that pad a BINARY. */
    private static @Nullable String printBytes(MysqlType type, Object value) {
        byte[] bytes;
        if (value instanceof ByteBuffer buffer) {
            bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
        } else if (value instanceof byte[] array) {
            bytes = array;
        } else {
            return null;
        }
        return new String(
                Cells.ofBytes(type.name().equals("binary") ? Arrays.copyOf(bytes, type.size()) : bytes), UTF_8);
    }
}
