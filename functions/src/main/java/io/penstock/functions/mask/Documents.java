package io.penstock.functions.mask;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.penstock.model.mask.Folding;
import io.penstock.model.mask.Mask;
import io.penstock.model.mask.ValueForm;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Masks places inside the JSON documents of one column. The names of members stay. */
final class Documents {
    static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final Pattern LITERAL = Pattern.compile("true|false|-?(?:0|[1-9]\\d*)(?:\\.\\d+)?");

    /** MySQL keeps any number but a 64-bit integer as a double. */
    private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.DOWN);

    private static final int MAX_EXPONENT = 400;

    private final List<PathProgress> start;
    private final Texts texts;
    private final Numbers numbers;

    /** A mask without paths applies to every value of the document. */
    Documents(Keyed keyed, Mask mask) {
        this.start = mask.kind() == Mask.Kind.PATHS
                ? mask.paths().stream()
                        .map(at -> new PathProgress(at.path().steps(), 0, at.mask()))
                        .toList()
                : List.of(new PathProgress(List.of(), 0, mask));
        this.texts = new Texts(keyed, ValueForm.of(ValueForm.Family.TEXT), Folding.NONE);
        this.numbers = new Numbers(keyed);
    }

    /** Returns empty if the text cannot be read as one document. */
    Optional<String> mask(String document) {
        StringBuilder masked = new StringBuilder();
        try (JsonParser parser = JSON.createParser(document)) {
            if (parser.nextToken() == null) {
                return Optional.empty();
            }
            copy(parser, start, masked);
            return parser.nextToken() == null ? Optional.of(masked.toString()) : Optional.empty();
        } catch (IOException | NumberFormatException quotesTheValue) {
            return Optional.empty();
        }
    }

    private void copy(JsonParser parser, List<PathProgress> reached, StringBuilder out) throws IOException {
        JsonToken token = parser.currentToken();
        List<PathProgress> paths = token == JsonToken.START_ARRAY
                ? reached
                : reached.stream().map(PathProgress::pastArrays).toList();
        // The longest path has the last word, so that `keep` can spare a part of what another masks.
        Mask mask = paths.stream()
                .filter(PathProgress::hasArrived)
                .max(Comparator.comparingInt(PathProgress::taken))
                .map(PathProgress::mask)
                .orElseGet(() -> Mask.of(isOutOfShape(token, paths) ? Mask.Kind.SCRAMBLE : Mask.Kind.KEEP));
        boolean replacesAll = (mask.kind() == Mask.Kind.SET_NULL || mask.kind() == Mask.Kind.CONSTANT)
                && paths.stream().allMatch(PathProgress::hasArrived);
        if (!token.isStructStart() || replacesAll) {
            out.append(scalar(parser, mask));
            parser.skipChildren();
            return;
        }
        boolean isArray = token == JsonToken.START_ARRAY;
        out.append(isArray ? '[' : '{');
        for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
            String child = isArray ? Integer.toString(index) : parser.currentName();
            out.append(index == 0 ? "" : ", ");
            if (!isArray) {
                out.append(quoted(child)).append(": ");
                parser.nextToken();
            }
            copy(
                    parser,
                    paths.stream()
                            .flatMap(path -> Stream.ofNullable(path.into(isArray, child)))
                            .toList(),
                    out);
        }
        out.append(isArray ? ']' : '}');
    }

    /** A text or a number in place of an object may hold what the path was to find there, as a document that is encoded twice does. */
    private static boolean isOutOfShape(JsonToken token, List<PathProgress> paths) {
        return (token == JsonToken.VALUE_STRING || token.isNumeric())
                && paths.stream().anyMatch(PathProgress::expectsObject);
    }

    private String scalar(JsonParser parser, Mask mask) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_NULL || mask.kind() == Mask.Kind.SET_NULL) {
            return "null";
        } else if (mask.kind() == Mask.Kind.CONSTANT) {
            boolean isBare = (token.isNumeric() || token.isBoolean())
                    && LITERAL.matcher(mask.constant()).matches();
            return isBare ? mask.constant() : quoted(mask.constant());
        } else if (token == JsonToken.VALUE_STRING) {
            return quoted(mask.hides() ? texts.mask(mask.kind(), parser.getText()) : parser.getText());
        } else if (!mask.hides()) {
            return parser.getText();
        }
        return token.isBoolean() ? "false" : number(parser.getDecimalValue().stripTrailingZeros());
    }

    private String number(BigDecimal value) {
        if (Math.abs((long) value.scale()) > MAX_EXPONENT) {
            return "0";
        }
        BigDecimal masked = new BigDecimal(numbers.mask(value.toPlainString()));
        boolean isLong = masked.scale() == 0 && masked.unscaledValue().bitLength() < Long.SIZE;
        return (isLong ? masked : masked.round(DOUBLE_DIGITS)).toPlainString();
    }

    private static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }
}
