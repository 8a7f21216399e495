package io.penstock.sources.vitess.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.model.row.Row;
import io.penstock.sources.mysql.shared.query.Cells;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.vitess.vstream.StreamEvent;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the values that tablets print into the cells that a query gives. */
public final class StreamCells {
    /** What a tablet's text of a document may not give back exactly: a number that is no integer, or an SQL value in a string. */
    private static final Pattern INEXACT_NUMBER = Pattern.compile("(?:^|[\\[:,]) ?-?\\d+[.eE]");

    private static final Pattern TYPED_STRING = Pattern.compile("\"(?:-?\\d+[-:]\\d\\d[-:]\\d\\d|base64:type)|^null");

    private StreamCells() {}

    /** The converter gives null where only a query can tell. */
    public static Charsets.Converter converter(MysqlType type, Charsets charsets) {
        Charsets.Converter converter = trusting(type, charsets);
        return value -> {
            try {
                return converter.toUtf8(value);
            } catch (NumberFormatException | ArithmeticException | IndexOutOfBoundsException e) {
                // The cause is left out, since it quotes the value.
                throw StreamEvent.unreadable("a value is not of its type, " + type.name());
            }
        };
    }

    private static Charsets.Converter trusting(MysqlType type, Charsets charsets) {
        return switch (type.family()) {
            case INTEGER, YEAR, DATE -> value -> value;
            case DECIMAL -> value -> decimal(value, type.scale());
            case FLOAT -> value -> Cells.ofDouble(Float.parseFloat(new String(value, UTF_8)));
            case DOUBLE -> value -> Cells.ofDouble(Double.parseDouble(new String(value, UTF_8)));
            case BIT -> value -> Cells.ofBits(value, type.size());
            case DATETIME, TIME -> value -> withFraction(value, type.size());
            case TIMESTAMP -> value -> Cells.ofInstant(withFraction(value, type.size()));
            case TEXT -> charsets.of(type.charset());
            // Tablets take labels from the catalog too.
            case ENUM, SET -> value -> type.isDoubtful(new String(value, UTF_8)) ? null : value;
            case BYTES, GEOMETRY -> Cells::ofBytes;
            case JSON -> value -> json(value);
            case UUID, INET, UNKNOWN -> value -> null;
        };
    }

    private static byte[] decimal(byte[] value, int scale) {
        int first = value[0] == '-' ? 1 : 0;
        boolean plain = value[first] > '0'
                && value[first] <= '9'
                && value.length > scale
                && (scale == 0 || value[value.length - scale - 1] == '.');
        if (!plain && new String(value, UTF_8).matches("(?s).*[eE].*")) {
            throw new NumberFormatException("Tablets print no exponent, and a large one would never be written out");
        }
        return plain
                ? value
                : Row.cellOf(new BigDecimal(new String(value, UTF_8).strip())
                        .setScale(scale)
                        .toPlainString());
    }

    /** A zero value comes without its fraction. */
    private static byte[] withFraction(byte[] value, int digits) {
        return digits == 0 || value[value.length - digits - 1] == '.'
                ? value
                : Row.cellOf(new String(value, UTF_8) + "." + "0".repeat(digits));
    }

    private static byte @Nullable [] json(byte[] value) {
        String text = new String(value, UTF_8);
        return INEXACT_NUMBER.matcher(text).find() || TYPED_STRING.matcher(text).find() ? null : value;
    }
}
