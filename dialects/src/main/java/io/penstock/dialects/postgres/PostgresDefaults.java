package io.penstock.dialects.postgres;

import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.PortableDefault.Kind;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises the defaults that another engine can have too, as Postgres prints them. */
final class PostgresDefaults {
    private static final Set<Family> TEMPORAL =
            Set.of(Family.DATE, Family.TIMESTAMP, Family.INSTANT, Family.TIME_OF_DAY);
    private static final String CAST = "(?:::(?:\"[^\"]*+\"|[\\w .]|\\([\\d,]*\\)|\\[])++)?";
    private static final String NOW =
            "(?:(?:now|(?:transaction|statement|clock)_timestamp)\\(\\)|CURRENT_TIMESTAMP(?:\\(\\d\\))?)";
    private static final Pattern STRING = Pattern.compile("'((?:[^']|'')*+)'" + CAST);
    private static final Pattern NUMBER = Pattern.compile("\\(?(\\d+(?:\\.\\d+)?)\\)?" + CAST);
    private static final Pattern IN_UTC =
            Pattern.compile("(?i)timezone\\('utc'::text, %1$s\\)|\\(%1$s AT TIME ZONE 'utc'::text\\)".formatted(NOW));
    private static final Pattern NEXT_VALUE = Pattern.compile("nextval\\('(?:[^']|'')*+'::regclass\\)");

    private PostgresDefaults() {}

    /**
     * @param expression empty for an identity column
     * @param countsAlone whether the column has a sequence that goes up by one and serves no other column
     */
    static PortableDefault portable(PortableType column, String expression, boolean countsAlone) {
        Family family = column.family();
        Matcher string = STRING.matcher(expression);
        Matcher number = NUMBER.matcher(expression);
        if (countsAlone
                && (expression.isEmpty() || NEXT_VALUE.matcher(expression).matches())) {
            return PortableDefault.of(Kind.COUNTER);
        } else if (expression.matches("NULL" + CAST)) {
            return PortableDefault.of(Kind.NONE);
        } else if (string.matches()) {
            return PortableDefault.constant(string.group(1).replace("''", "'"));
        } else if (number.matches()) {
            return PortableDefault.constant(number.group(1));
        } else if (expression.matches("true|false")) {
            return PortableDefault.constant(family == Family.BOOLEAN ? expression.substring(0, 1) : expression);
        } else if (expression.matches("ARRAY\\[]" + CAST)) {
            return PortableDefault.constant("{}");
        } else if ((TEMPORAL.contains(family) && expression.matches(NOW + "|LOCALTIMESTAMP(\\(\\d\\))?"))
                || (family == Family.DATE && expression.equals("CURRENT_DATE"))
                || (family == Family.TIME_OF_DAY && expression.matches("(CURRENT_TIME|LOCALTIME)(\\(\\d\\))?"))) {
            return PortableDefault.now(column);
        }
        return PortableDefault.of(
                family == Family.TIMESTAMP && IN_UTC.matcher(expression).matches() ? Kind.UTC_TIME : Kind.EXPRESSION);
    }
}
