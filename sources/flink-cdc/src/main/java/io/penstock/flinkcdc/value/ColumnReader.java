package io.penstock.flinkcdc.value;

import io.penstock.model.row.Row;
import java.math.BigDecimal;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's value of one column into the source's own text, where that is certain. Any other cell is absent, and so read back. */
public record ColumnReader(Trust trust, Printer printer) {
    /** The text that Debezium gives in place of a large value that an update left alone. */
    public static final String UNAVAILABLE = "__debezium_unavailable_value";

    public static final ColumnReader NEVER = new ColumnReader(Trust.VALUES, (schema, value) -> null);

    /** How much of what Debezium says of a type can be believed. */
    public enum Trust {
        /** Every value can be believed, and so can NULL. Only such a column can be in a key. */
        FULL,
        /** Debezium also gives NULL for a value that it cannot convert. */
        VALUES,
        /** Only the log's values can be believed, since Debezium's copy goes through the JVM's calendar and time zone. */
        LOGGED_VALUES
    }

    @FunctionalInterface
    public interface Printer {
        /** Returns null unless the text is certain. */
        @Nullable
        String print(Schema schema, Object value);
    }

    public byte[] read(Struct row, String column, boolean copied) {
        Field field = row.schema().field(column);
        if (field == null || (copied && trust == Trust.LOGGED_VALUES)) {
            return Row.ABSENT;
        }
        // A plain get would give the column's default in place of NULL.
        Object value = row.getWithoutDefault(column);
        if (value == null) {
            return trust == Trust.FULL ? Row.NULL : Row.ABSENT;
        }
        String text = printer.print(field.schema(), value);
        return text == null ? Row.ABSENT : Row.cellOf(text);
    }

    /** Debezium gives a negative number for an unsigned one that it takes for signed. */
    public static ColumnReader integers(boolean unsigned) {
        return new ColumnReader(Trust.FULL, (schema, value) -> {
            boolean whole = value instanceof Short
                    || value instanceof Integer
                    || value instanceof Long
                    || (value instanceof BigDecimal decimal && decimal.scale() == 0);
            return whole && !(unsigned && ((Number) value).doubleValue() < 0) ? value.toString() : null;
        });
    }

    public static ColumnReader decimals(Trust trust, int scale) {
        return new ColumnReader(
                trust,
                (schema, value) -> value instanceof BigDecimal decimal && decimal.scale() == scale
                        ? decimal.toPlainString()
                        : null);
    }

    public static ColumnReader strings(Trust trust, Predicate<String> certain) {
        return new ColumnReader(
                trust, (schema, value) -> value instanceof String text && certain.test(text) ? text : null);
    }
}
