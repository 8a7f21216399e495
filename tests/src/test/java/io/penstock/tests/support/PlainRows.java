package io.penstock.tests.support;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Prints rows alike on every engine, which serves for integers, decimals, dates and text. */
public record PlainRows(TestDatabase database) implements TestDatabase {
    @Override
    public String url() {
        return database.url();
    }

    @Override
    public Connection connect() {
        return database.connect();
    }

    @Override
    public void execute(String sql) {
        database.execute(sql);
    }

    @Override
    public List<String> query(String sql) {
        return database.query(sql);
    }

    @Override
    public List<String> rows(String table, String columns, String where) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result =
                        statement.executeQuery("SELECT %s FROM %s WHERE (%s\n)".formatted(columns, table, where))) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int index = 1; index <= result.getMetaData().getColumnCount(); index++) {
                    row.add(result.getString(index) == null ? "NULL" : "'" + result.getString(index) + "'");
                }
                rows.add(row.toString());
            }
            return rows.stream().sorted().toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void announceTables() {
        database.announceTables();
    }

    @Override
    public void release() {
        database.release();
    }

    @Override
    public void disconnect() {
        database.disconnect();
    }
}
