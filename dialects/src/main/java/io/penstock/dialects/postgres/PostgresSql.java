package io.penstock.dialects.postgres;

import static java.util.stream.Collectors.joining;

import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Pieces of SQL text. */
public final class PostgresSql {
    public static final String DIALECT = "postgres";

    private PostgresSql() {}

    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.name());
    }

    /** Quotes text for statements that take no parameters, such as COPY. Our sessions have standard-conforming strings. */
    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    public static String names(List<Column> columns) {
        return String.join(", ", eachName(columns));
    }

    public static List<String> eachName(List<Column> columns) {
        return columns.stream().map(column -> quote(column.name())).toList();
    }

    /** Returns a text value as the column would hold and compare it. */
    public static String cast(String text, Column column) {
        return "CAST(%s AS %s)%s".formatted(text, column.type(), collate(column));
    }

    public static String collate(Column column) {
        return column.collation() == null ? "" : " COLLATE " + column.collation();
    }

    public static String list(int count, String separator, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(separator));
    }

    /** Returns a relation {@code given} of text columns {@code c0, c1, …} and the row number {@code n}, from one array parameter a column. */
    public static String given(int columns) {
        return "ROWS FROM (%s) WITH ORDINALITY AS given(%s, n)"
                .formatted(
                        list(columns, ", ", index -> "pg_catalog.unnest(?::text[])"),
                        list(columns, ", ", index -> "c" + index));
    }

    /** Returns a select list that gives the text columns of {@link #given} the columns' own names, types and collations. */
    public static String typed(List<Column> columns) {
        return list(
                columns.size(),
                ", ",
                index -> cast("c" + index, columns.get(index)) + " AS "
                        + quote(columns.get(index).name()));
    }

    /** Returns the parameters for {@link #given}: the rows' cells at the places, column by column. Absent cells become NULL. */
    public static Object[] arrays(List<Row> rows, List<Integer> places) {
        return places.stream()
                .map(place -> rows.stream().map(row -> row.text(place)).toArray(String[]::new))
                .toArray();
    }
}
