package io.penstock.flinkcdc.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.Connection;
import java.sql.SQLException;

/** The two queries of the JDBC path, in SQL that every database takes. */
record JdbcSql(String quote) {
    static JdbcSql of(Connection connection) throws SQLException {
        return new JdbcSql(connection.getMetaData().getIdentifierQuoteString());
    }

    /** Returns a query that has the table's columns and no rows. */
    String describing(TableName table, String filter) {
        return select("*", table, "1 = 0", filter);
    }

    String readingBack(TablePlan table) {
        return select(
                table.output().columnNames().stream().map(this::quoted).collect(joining(", ")),
                table.name(),
                table.source().keyColumns().stream()
                        .map(column -> quoted(column.name()) + " = ?")
                        .collect(joining(" AND ")),
                requireNonNull(table.filter()).sql());
    }

    /** Inside a CASE, a filter whose brackets do not balance is an error; inside brackets it could undo the condition. */
    private String select(String columns, TableName table, String condition, String filter) {
        return "SELECT " + columns + " FROM " + quoted(table.schema()) + "." + quoted(table.name()) + " WHERE "
                + condition + " AND CASE WHEN " + filter + "\nTHEN 1 ELSE 0 END = 1";
    }

    private String quoted(String name) {
        return quote + name.replace(quote, quote + quote) + quote;
    }
}
