package io.penstock.flinkcdc.jdbc;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.ValueKind;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.common.ColumnChoice;
import io.penstock.sources.engine.common.Refusals;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** Plans tables from what any JDBC driver says of them. Every table gets a filter that only a read-back can decide. */
public final class JdbcPlanner {
    private static final String DIALECT = "jdbc";

    private JdbcPlanner() {}

    public static Scope plan(String name, JdbcLogin login, List<TableRequest> requests) {
        if (requests.isEmpty()) {
            throw new PenstockException(ErrorCode.BAD_OPTION, "Cannot use the source: it has no table. Add one.");
        }
        try (Connection connection = login.connect()) {
            Map<TableName, TablePlan> plans = new LinkedHashMap<>();
            for (TableRequest request : requests) {
                TablePlan table = plan(connection, request);
                if (plans.put(table.name(), table) != null) {
                    throw Refusals.listedTwice(table.name(), table.name());
                }
            }
            return new Scope(name, List.copyOf(plans.values()));
        } catch (SQLException e) {
            throw JdbcLogin.failure("inspect the tables", e);
        }
    }

    private static TablePlan plan(Connection connection, TableRequest request) throws SQLException {
        String[] parts = request.name().split("\\.", 2);
        TableName name = new TableName(parts[0], parts[parts.length - 1]);
        List<String> key = parts.length == 2 ? keyOf(connection.getMetaData(), name) : List.of();
        if (key.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_TABLE,
                    "Cannot find a table %s that has a primary key. Write SCHEMA.TABLE, unquoted and in the catalog's own case."
                            .formatted(request.name()));
        }
        JdbcSql sql = JdbcSql.of(connection);
        String where = Objects.requireNonNullElse(request.where(), "1 = 1");
        try (Statement statement = connection.createStatement()) {
            List<Column> columns = columnsOf(
                    statement.executeQuery(sql.describing(name, "1 = 1")).getMetaData());
            List<String> names = columns.stream().map(Column::name).toList();
            TableSchema schema = new TableSchema(
                    name, columns, key.stream().map(names::indexOf).toList());
            try {
                statement.execute(sql.describing(name, where));
            } catch (SQLException e) {
                throw Refusals.invalidFilter(name, String.valueOf(e.getMessage()));
            }
            return new TablePlan(
                    DIALECT,
                    schema,
                    ColumnChoice.keptPlaces(schema, request, String::equals),
                    new Filter(where, List.of(), new Condition.Opaque()),
                    Map.of());
        }
    }

    private static List<String> keyOf(DatabaseMetaData catalog, TableName table) throws SQLException {
        SortedMap<Integer, String> columns = new TreeMap<>();
        try (ResultSet key = catalog.getPrimaryKeys(null, table.schema(), table.name())) {
            while (key.next()) {
                columns.put(key.getInt("KEY_SEQ"), key.getString("COLUMN_NAME"));
            }
        }
        return List.copyOf(columns.values());
    }

    /** The kind says whether a key can have the column: only then are Debezium's text and the driver's known to agree. */
    private static List<Column> columnsOf(ResultSetMetaData result) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (int place = 1; place <= result.getColumnCount(); place++) {
            int type = result.getColumnType(place);
            Family family = switch (type) {
                case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> Family.INTEGER;
                case Types.NUMERIC, Types.DECIMAL -> Family.DECIMAL;
                case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Family.BYTES;
                default -> Family.TEXT;
            };
            boolean whole = family == Family.INTEGER
                    || (family == Family.DECIMAL && result.getPrecision(place) > 0 && result.getScale(place) == 0);
            ValueKind kind = whole
                    ? ValueKind.INTEGER
                    : type == Types.VARCHAR || type == Types.NVARCHAR ? ValueKind.EXACT_TEXT : ValueKind.OTHER;
            columns.add(new Column(
                    result.getColumnLabel(place),
                    kind,
                    result.getColumnTypeName(place),
                    null,
                    PortableType.of(family),
                    true,
                    false,
                    null));
        }
        return columns;
    }
}
