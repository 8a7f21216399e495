package io.penstock.sources.postgres.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.KeyOperators;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.feedback.RowSearch.Joined;
import io.penstock.model.feedback.RowSearch.Keyed;
import io.penstock.model.feedback.RowSearch.Search;
import io.penstock.model.row.Row;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Link;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.SearchSql;
import io.penstock.sources.postgres.table.SourceEncoding;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.IntFunction;

/** Words the queries of searches and read-backs. COPY takes no parameters, so their values are quoted. */
final class SearchQueries {
    private static final String VALUES = "\"penstock values\"";

    /** An integer's index cannot be searched for a numeric. */
    private static final Link.Wrapper AS_INTEGER = Link.Wrapper.of(
            "CASE WHEN %1$s BETWEEN -9223372036854775808 AND 9223372036854775807 AND %1$s = pg_catalog.trunc(%1$s) THEN CAST(%1$s AS bigint) END"
                    ::formatted);

    private final Session session;
    private final KeyRanges ranges;
    private final Map<TablePlan, Map<Column, KeyOperators>> operators = new WeakHashMap<>();

    SearchQueries(Session session, KeyRanges ranges) {
        this.session = session;
        this.ranges = ranges;
    }

    /** Returns the delivered columns, and then the facts. */
    static List<String> columnsAndFacts(TablePlan table) {
        List<String> selected = new ArrayList<>(columns(table));
        selected.add(table.where() + " IS TRUE");
        selected.add(SearchSql.starts(table) + " IS TRUE");
        for (Facts.Input input : Facts.of(table).inputs()) {
            selected.add(Objects.requireNonNullElse(input.canonical(), Link.Wrapper.NONE)
                    .around(PostgresSql.quote(input.column().name())));
        }
        return selected;
    }

    static List<String> columns(TablePlan table) {
        return table.output().columnNames().stream().map(PostgresSql::quote).toList();
    }

    /** Returns the condition for a search's rows, whatever their keys. For a walk, no index can serve it, and its values are hashed. */
    String wanted(Search search, boolean walks) throws SQLException {
        String condition = SearchSql.filter(search);
        if (search.wanted() instanceof Joined joined) {
            condition = joins(search.table(), joined) + " AND " + condition;
        } else if (search.wanted() instanceof Keyed keyed) {
            condition = hasKey(search.table(), keyed.keys());
        }
        return walks ? "coalesce(%s, false)".formatted(condition) : condition;
    }

    String hasKey(TablePlan table, List<Row> keys) throws SQLException {
        IntFunction<String> column =
                index -> qualified(table, table.source().keyColumns().get(index));
        return anyOf(keys, ranges.operators(table).equal(column, TableSql.asKey(table, SearchQueries::value)));
    }

    private String joins(TablePlan table, Joined joined) throws SQLException {
        List<String> equalities = new ArrayList<>();
        for (Link.Pair pair : joined.link().pairs()) {
            equalities.add(equal(table, pair, value(equalities.size())));
        }
        return anyOf(joined.values(), String.join(" AND ", equalities));
    }

    private String equal(TablePlan table, Link.Pair pair, String text) throws SQLException {
        Column from = pair.from().column();
        Column to = pair.to().column();
        String column = qualified(table, to);
        // Where bytes are compared any collation will do, and the column's own is that of its index.
        String value = pair.from().canonical() == null
                ? "CAST(%s AS %s)".formatted(text, from.type())
                : PostgresSql.cast(text, from);
        if (from.portable().family() == PortableType.Family.DECIMAL
                && to.portable().family() == PortableType.Family.INTEGER) {
            value = AS_INTEGER.around(value);
        }
        boolean exact = from.kind() == ValueKind.EXACT_TEXT && to.kind() == ValueKind.EXACT_TEXT;
        if (!exact
                && !(pair.from().compared().equals(Link.Wrapper.NONE)
                        && pair.to().compared().equals(Link.Wrapper.NONE))) {
            return "%s OPERATOR(pg_catalog.=) %s"
                    .formatted(
                            pair.to().compared().around(column),
                            pair.from().compared().around(value));
        }
        Map<Column, KeyOperators> known = operators.computeIfAbsent(table, unknown -> new HashMap<>());
        if (!known.containsKey(to)) {
            known.put(to, KeyOperators.of(session, table.name(), List.of(to)));
        }
        String operand = value;
        return requireNonNull(known.get(to)).equal(only -> column, only -> operand);
    }

    /** As a join, it is served by an index where there is one, and by a hash of the values where there is none. */
    private static String anyOf(List<Row> values, String equal) {
        int columns = values.get(0).size();
        String arrays = PostgresSql.list(
                columns,
                ", ",
                index -> values.stream()
                        .map(value -> SourceEncoding.literal(value.cell(index)))
                        .collect(joining(",", "pg_catalog.unnest(ARRAY[", "]::pg_catalog.text[])")));
        return "EXISTS (SELECT FROM ROWS FROM (%s) AS %s(%s) WHERE %s)"
                .formatted(arrays, VALUES, PostgresSql.list(columns, ", ", index -> "c" + index), equal);
    }

    private static String value(int index) {
        return VALUES + ".c" + index;
    }

    private static String qualified(TablePlan table, Column column) {
        return TableSql.alias(table.name()) + "." + PostgresSql.quote(column.name());
    }
}
