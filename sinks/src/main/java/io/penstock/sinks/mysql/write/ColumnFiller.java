package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.sinks.mysql.write.MysqlTable.Written;
import java.sql.SQLException;
import java.util.List;

/** Gives every row of a table one value in a column. */
record ColumnFiller(Session session, MysqlTable table, TableName relation) {
    private static final int NO_DEFAULT_FOR_TYPE = 1101;
    private static final int INVALID_DEFAULT = 1067;

    /** Implements {@link io.penstock.sinks.sql.table.InspectedTable#fill}. */
    void fill(int place, byte[] cell, boolean isFresh) throws SQLException {
        Written column = table.written().stream()
                .filter(written -> written.place() == place)
                .findFirst()
                .orElse(null);
        if (column == null || (cell == Row.NULL && (isFresh || !column.column().nullable()))) {
            return;
        }
        StringBuilder value = new StringBuilder();
        column.appendLiteral(value, cell);
        if (!isFresh || !addAgain(column, value.toString())) {
            update(column, value.toString());
        }
    }

    /** Returns false, with nothing changed, for a type that cannot have a constant default, such as MySQL's TEXT. */
    private boolean addAgain(Written column, String value) throws SQLException {
        if (column.type().family() == MysqlType.Family.JSON || column.type().hasDoubtfulLabels()) {
            return false;
        }
        List<String> names = MysqlCatalog.attributes(session, relation).stream()
                .map(attribute -> attribute.column().name())
                .toList();
        Column own = column.column();
        int index = names.indexOf(own.name());
        try {
            session.execute("ALTER TABLE %1$s DROP COLUMN %2$s, ADD COLUMN %2$s %3$s%4$s NULL DEFAULT %5$s%6$s %7$s"
                    .formatted(
                            MysqlSql.quote(relation),
                            column.name(),
                            own.type(),
                            column.type().collationClause(),
                            value,
                            own.invisible() ? " INVISIBLE" : "",
                            index == 0 ? "FIRST" : "AFTER " + MysqlSql.quote(names.get(index - 1))));
        } catch (SQLException e) {
            if (MysqlErrors.is(e, NO_DEFAULT_FOR_TYPE) || MysqlErrors.is(e, INVALID_DEFAULT)) {
                return false;
            }
            throw e;
        }
        session.execute(
                "ALTER TABLE %s ALTER COLUMN %s SET DEFAULT NULL".formatted(MysqlSql.quote(relation), column.name()));
        return true;
    }

    /** The server leaves alone a row that has the value. A timestamp is set to itself, which keeps ON UPDATE CURRENT_TIMESTAMP from acting. */
    private void update(Written column, String value) throws SQLException {
        StringBuilder sql =
                new StringBuilder("UPDATE %s SET %s = %s".formatted(MysqlSql.quote(relation), column.name(), value));
        for (Written other : table.written()) {
            MysqlType.Family family = other.type().family();
            if (!other.equals(column)
                    && (family == MysqlType.Family.TIMESTAMP || family == MysqlType.Family.DATETIME)) {
                sql.append(", %1$s = %1$s".formatted(other.name()));
            }
        }
        session.execute(sql.toString());
    }
}
