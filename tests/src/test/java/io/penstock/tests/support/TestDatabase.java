package io.penstock.tests.support;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A database of a test's own, on a real server. What it reads never passes through Penstock's code. */
public interface TestDatabase {
    String url();

    /** Java's TLS is slow without the full compiler, which the tests do without. */
    default String urlWithoutTls() {
        return url() + (url().contains("?") ? "&" : "?") + "sslmode=disable";
    }

    /** A new connection that prints values exactly, and in the same way on every server of its engine. */
    Connection connect();

    /** Runs one statement, or several in one transaction. */
    void execute(String sql);

    /** The first column of each row. */
    List<String> query(String sql);

    /** The matching rows as text, sorted. */
    List<String> rows(String table, String columns, String where);

    /** One column of the matching rows as the server prints it, with bytes as a backslash, an x and hexadecimal digits. */
    default List<String> cells(String table, String column, String where) {
        throw new UnsupportedOperationException();
    }

    /** Called before a pipeline uses it, for a source that must be told of its tables. */
    default void announceTables() {}

    /** The next statement connects again, as it must after the server has restarted. */
    void disconnect();

    /** Gives up what a finished test holds on the server. */
    void release();

    default List<String> columns(String table) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM %s WHERE 1 = 0".formatted(table))) {
            List<String> names = new ArrayList<>();
            for (int index = 1; index <= none.getMetaData().getColumnCount(); index++) {
                names.add(none.getMetaData().getColumnName(index));
            }
            return names;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** One that can write to the table as {@link #execute} does. */
    default Connection connectFor(String table) {
        return connect();
    }

    default String value(String sql) {
        return query(sql).get(0);
    }

    default long number(String sql) {
        return Long.parseLong(value(sql));
    }
}
