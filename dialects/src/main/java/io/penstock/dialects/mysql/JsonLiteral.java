package io.penstock.dialects.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;

/**
 * A JSON document as an expression that MySQL stores exactly. Its parser reads every number that is not a 64-bit integer
 * as a double, and not always as the nearest one; so such numbers are put in afterwards, as SQL constants.
 */
public final class JsonLiteral {
    private static final int MAX_DEPTH = 100;
    private static final int MAX_DECIMAL_DIGITS = 65;
    private static final int MAX_DECIMAL_SCALE = 30;
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNameLength(Character.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonLiteral() {}

    /** Returns empty if MySQL cannot hold the document: it is too deep, or has a number of too many digits. */
    public static Optional<String> of(byte[] document) {
        StringBuilder text = new StringBuilder();
        MysqlSql.appendText(text, document);
        return of(document, text.toString());
    }

    /** Works like {@link #of(byte[])}, given SQL for the document's text. */
    public static Optional<String> of(byte[] document, String sql) {
        StringBuilder replacements = new StringBuilder();
        try (JsonParser parser = JSON.createParser(document)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (!token.isNumeric() || survivesParsing(parser.getText())) {
                    continue;
                }
                replacements.append(", ");
                MysqlSql.appendText(
                        replacements, path(parser.getParsingContext()).getBytes(UTF_8));
                if (!appendNumber(replacements.append(", "), parser.getText())) {
                    return Optional.empty();
                }
            }
        } catch (IOException e) {
            return Optional.empty();
        }
        return Optional.of(replacements.isEmpty() ? sql : "JSON_REPLACE(" + sql + replacements + ")");
    }

    private static boolean survivesParsing(String number) {
        if (number.chars().allMatch(next -> next == '-' || Character.isDigit(next))) {
            BigInteger integer = new BigInteger(number);
            return integer.bitLength() <= (integer.signum() < 0 ? Long.SIZE - 1 : Long.SIZE);
        }
        return Doubles.parsesExactlyInJson(number) && printsAs(number);
    }

    private static boolean printsAs(String number) {
        double value = Double.parseDouble(number);
        return Double.isFinite(value) && Doubles.asInJson(value).equals(number);
    }

    private static boolean appendNumber(StringBuilder sql, String number) {
        BigDecimal exact = new BigDecimal(number);
        double nearest = exact.doubleValue();
        if (!printsAs(number)
                && exact.scale() >= 0
                && exact.scale() <= MAX_DECIMAL_SCALE
                && exact.precision() <= MAX_DECIMAL_DIGITS) {
            sql.append(exact.toPlainString());
        } else if (Double.isFinite(nearest) && new BigDecimal(Doubles.asInJson(nearest)).compareTo(exact) == 0) {
            MysqlType.appendDouble(sql, nearest);
        } else {
            return false;
        }
        return true;
    }

    private static String path(JsonStreamContext context) {
        if (context.inRoot()) {
            return "$";
        }
        return path(context.getParent())
                + (context.inArray()
                        ? "[" + context.getCurrentIndex() + "]"
                        : ".\"" + new String(JsonStringEncoder.getInstance().quoteAsString(context.getCurrentName()))
                                + '"');
    }
}
