package io.penstock.flinkcdc.jdbc;

import io.penstock.flinkcdc.watch.SourceWatch;
import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Compares the tables' columns with what the driver said of them at the first start. That is all that JDBC shows of DDL. */
public final class JdbcWatch implements SourceWatch {
    private static final String FORMAT = "jdbc-watch-v1:";
    private static final String ACTION = "inspect the tables";
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** The type has its precision and scale. */
    private record SeenColumn(String table, String name, String type) {}

    private final Scope scope;
    private final String notes;
    private final List<SeenColumn> first;
    private final Connection connection;

    private JdbcWatch(JdbcLogin login, Scope scope, String notes) {
        this.scope = scope;
        this.notes = notes;
        this.first = Binary.fromText(
                FORMAT,
                notes,
                "the tables' watch",
                all -> Binary.readList(
                        in -> new SeenColumn(Binary.readText(in), Binary.readText(in), Binary.readText(in)), all));
        try {
            this.connection = login.connect();
        } catch (SQLException e) {
            throw JdbcLogin.failure(ACTION, e);
        }
    }

    public static Start start(JdbcLogin login, Scope scope) {
        try (Connection connection = login.connect()) {
            return new Start(
                    (notes, spillDirectory) -> new JdbcWatch(login, scope, notes), text(columnsOf(connection, scope)));
        } catch (SQLException e) {
            throw JdbcLogin.failure(ACTION, e);
        }
    }

    @Override
    public String watch() {
        Deadline.rest(INTERVAL);
        try {
            List<SeenColumn> gone = new ArrayList<>(first);
            gone.removeAll(columnsOf(connection, scope));
            if (!gone.isEmpty()) {
                throw new PenstockException(
                        ErrorCode.SCHEMA_CHANGED,
                        "Cannot go on with %s: its column %s was dropped, renamed or retyped."
                                .formatted(gone.get(0).table(), gone.get(0).name()));
            }
            return notes;
        } catch (SQLException e) {
            throw JdbcLogin.failure(ACTION, e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw JdbcLogin.failure("close the connection", e);
        }
    }

    private static List<SeenColumn> columnsOf(Connection connection, Scope scope) throws SQLException {
        List<SeenColumn> columns = new ArrayList<>();
        for (TablePlan table : scope.tables()) {
            try (Statement statement = connection.createStatement();
                    ResultSet none =
                            statement.executeQuery(JdbcSql.of(connection).describing(table.name(), "1 = 1"))) {
                ResultSetMetaData result = none.getMetaData();
                for (int place = 1; place <= result.getColumnCount(); place++) {
                    columns.add(new SeenColumn(
                            table.name().toString(),
                            result.getColumnLabel(place),
                            result.getColumnType(place) + " " + result.getPrecision(place) + " "
                                    + result.getScale(place)));
                }
            }
        }
        return columns;
    }

    private static String text(List<SeenColumn> columns) {
        return Binary.toText(
                FORMAT,
                columns,
                (all, to) -> Binary.writeList(
                        all,
                        (column, out) -> {
                            Binary.writeText(column.table(), out);
                            Binary.writeText(column.name(), out);
                            Binary.writeText(column.type(), out);
                        },
                        to));
    }
}
