package io.penstock.dialects.mysql;

import io.penstock.dialects.Session;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A query of information_schema that can be asked of one table or of several.
 *
 * @param sql selects {@code table_name} among its columns, and has {@code %s} for the condition that names the tables
 */
record CatalogQuery<T>(String sql, Session.RowMapper<T> mapper) {
    /** The server matches the name by its own rules of case. */
    List<T> of(Session session, TableName table) throws SQLException {
        return ask(session, List.of(table), mapper);
    }

    /** The tables must be of one database. The keys are their names as the catalog spells them. */
    Map<String, List<T>> ofEach(Session session, List<TableName> tables) throws SQLException {
        return ask(session, tables, row -> Map.entry(row.getString("table_name"), mapper.map(row))).stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    private <R> List<R> ask(Session session, List<TableName> tables, Session.RowMapper<R> rows) throws SQLException {
        List<@Nullable Object> parameters = new ArrayList<>();
        parameters.add(tables.get(0).isInDefaultSchema() ? null : tables.get(0).schema());
        tables.forEach(table -> parameters.add(table.name()));
        // The plain comparison lets the server open just that table.
        String names = tables.size() == 1
                ? "= ?"
                : "IN (%s)".formatted(String.join(", ", Collections.nCopies(tables.size(), "?")));
        return session.query(
                sql.formatted("table_schema = coalesce(?, database()) AND table_name " + names),
                rows,
                parameters.toArray());
    }
}
