package io.penstock.cli.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/** Gives a value one spelling, whichever engine printed it. Even one engine can have two: a tablet spaces JSON unlike its MySQL. */
public final class PortableText {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final Pattern ZEROS_AND_ZONE =
            Pattern.compile("(?:\\.0+|(\\.\\d*?[1-9])0*)?(?:\\+00)?(?=(?: BC)?\\z)");

    private PortableText() {}

    /** The columns are the source's. */
    public static Row of(List<Column> columns, Row row) {
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(
                cells,
                place -> row.hasValue(place)
                        ? Row.cellOf(of(columns.get(place).portable(), requireNonNull(row.text(place))))
                        : row.cell(place));
        return new Row(cells);
    }

    static String of(PortableType type, String text) {
        try {
            return switch (type.family()) {
                case INTEGER, DECIMAL -> plain(new BigDecimal(text));
                // Adding zero gives -0 and 0 one spelling, as MySQL does.
                case FLOAT -> Float.toString(Float.parseFloat(text) + 0f);
                case DOUBLE -> Double.toString(Double.parseDouble(text) + 0d);
                case TIMESTAMP, INSTANT, TIME_OF_DAY, DURATION ->
                    ZEROS_AND_ZONE.matcher(text).replaceFirst("$1");
                case JSON -> of(JSON.readTree(text));
                case BOOLEAN, TEXT, BYTES, BITS, DATE, UUID -> text;
            };
        } catch (NumberFormatException | IOException e) {
            return text;
        }
    }

    private static String of(JsonNode node) {
        if (node.isObject()) {
            return node.properties().stream()
                    .sorted(Map.Entry.comparingByKey())
                    .map(field -> field.getKey().length() + ":" + field.getKey() + of(field.getValue()))
                    .collect(joining(",", "{", "}"));
        } else if (node.isArray()) {
            return StreamSupport.stream(node.spliterator(), false)
                    .map(PortableText::of)
                    .collect(joining(",", "[", "]"));
        }
        return node.isNumber() ? node.decimalValue().stripTrailingZeros().toString() : node.toString();
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }
}
