package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Compares keys as their index does, by operators that are named with their schemas. A bare {@code =} is looked up on the search
 * path: off it, an ltree has no such operator, and a citext silently gets that of text.
 */
public final class KeyOperators {
    private static final String OF_COLUMNS = """
            WITH RECURSIVE under(name, type) AS (
                SELECT a.attname::text, a.atttypid
                FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE n.nspname = ?::text AND c.relname = ?::text
                UNION ALL SELECT name, typbasetype FROM under JOIN pg_type ON oid = type AND typtype = 'd')
            SELECT name, array_agg(format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname) ORDER BY m.amopstrategy)
            FROM under JOIN pg_opclass k ON k.opcintype = type AND k.opcdefault JOIN pg_am am ON am.oid = k.opcmethod AND am.amname = 'btree'
            JOIN pg_amop m ON m.amopfamily = k.opcfamily AND m.amoplefttype = type AND m.amoprighttype = type
            JOIN pg_operator o ON o.oid = m.amopopr GROUP BY name
            """;

    private static final List<String> BUILT_IN = Stream.of("<", "<=", "=", ">=", ">")
            .map("OPERATOR(pg_catalog.%s)"::formatted)
            .toList();

    /** These are in the order of a B-tree's strategy numbers. */
    private enum Strategy {
        LESS,
        LESS_OR_EQUAL,
        EQUAL,
        GREATER_OR_EQUAL,
        GREATER
    }

    private final List<List<String>> byColumn;

    private KeyOperators(List<List<String>> byColumn) {
        this.byColumn = byColumn;
    }

    /** Finds the operators of some of a table's columns. The methods take the SQL of each side by a column's place in this list. */
    public static KeyOperators of(Session session, TableName table, List<Column> columns) throws SQLException {
        Map<String, List<String>> found = new HashMap<>();
        // Only the server's own types are printed without a schema.
        if (columns.stream().anyMatch(column -> column.type().contains("."))) {
            SearchPath.ours(
                            session,
                            () -> session.query(
                                    OF_COLUMNS,
                                    row -> Map.entry(row.getString(1), List.of((String[])
                                            row.getArray(2).getArray())),
                                    table.schema(),
                                    table.name()))
                    .forEach(column -> found.put(column.getKey(), column.getValue()));
        }
        return new KeyOperators(columns.stream()
                .map(column -> found.getOrDefault(column.name(), BUILT_IN))
                .toList());
    }

    public String equal(IntFunction<String> left, IntFunction<String> right) {
        return equalBefore(byColumn.size(), left, right);
    }

    /** The key must have one column. */
    public String equalsAny(String column, String array) {
        return "%s %s ANY (%s)".formatted(column, byColumn.get(0).get(Strategy.EQUAL.ordinal()), array);
    }

    /** Returns conditions that exclude one another, of which one holds if the left key is the greater. Each is one range of the index. */
    public List<String> greater(IntFunction<String> left, IntFunction<String> right) {
        return ranges(Strategy.GREATER, Strategy.GREATER, left, right);
    }

    /** Returns the opposite of {@link #greater}, in the same form. */
    public List<String> lessOrEqual(IntFunction<String> left, IntFunction<String> right) {
        return ranges(Strategy.LESS, Strategy.LESS_OR_EQUAL, left, right);
    }

    /** A comparison of rows takes one operator's name, so only neighbours with the same operators can share it. */
    private List<String> ranges(Strategy strict, Strategy last, IntFunction<String> left, IntFunction<String> right) {
        List<String> ranges = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= byColumn.size(); end++) {
            if (end == byColumn.size() || !byColumn.get(end).equals(byColumn.get(start))) {
                String range = compare(start, end, end == byColumn.size() ? last : strict, left, right);
                ranges.add(start == 0 ? range : equalBefore(start, left, right) + " AND " + range);
                start = end;
            }
        }
        return ranges;
    }

    private String equalBefore(int end, IntFunction<String> left, IntFunction<String> right) {
        return PostgresSql.list(end, " AND ", place -> compare(place, place + 1, Strategy.EQUAL, left, right));
    }

    private String compare(int start, int end, Strategy strategy, IntFunction<String> left, IntFunction<String> right) {
        return "(%s) %s (%s)"
                .formatted(
                        PostgresSql.list(end - start, ", ", index -> left.apply(start + index)),
                        byColumn.get(start).get(strategy.ordinal()),
                        PostgresSql.list(end - start, ", ", index -> right.apply(start + index)));
    }
}
