package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.mysql.write.MysqlTable.Written;
import io.penstock.sinks.sql.table.TargetRefusals;
import io.penstock.sinks.sql.table.TargetRefusals.Obstacle;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * Writes the empty value that a source's ENUM holds after a failed insert. Strict mode refuses it, and without that mode
 * each one is a warning, as is anything else that strict mode would have refused.
 */
final class EnumErrorValues {
    private static final String RELAX =
            "SET @penstock_mode = @@sql_mode, @penstock_notes = @@sql_notes, sql_notes = 0, sql_mode = replace(@@sql_mode, 'STRICT_ALL_TABLES', '')";
    private static final String RESTORE = "SET sql_mode = @penstock_mode, sql_notes = @penstock_notes";

    private final Session session;
    private final TablePlan plan;
    private final List<Written> columns;

    EnumErrorValues(Session session, MysqlTable table) {
        this.session = session;
        this.plan = table.plan();
        this.columns = table.written().stream()
                .filter(column -> column.type().family() == MysqlType.Family.ENUM
                        && !column.type().labels().contains("")
                        && plan.isIn(MysqlSql.DIALECT)
                        && MysqlType.of(plan.output().columns().get(column.place()))
                                        .family()
                                == MysqlType.Family.ENUM)
                .toList();
    }

    long countIn(List<Row> rows) {
        return columns.stream()
                .mapToLong(column -> rows.stream()
                        .filter(row -> isEmpty(row, column.place()))
                        .count())
                .sum();
    }

    long countInKeys(List<RowKey> keys) {
        return columns.stream()
                .mapToInt(column -> plan.output().key().indexOf(column.place()))
                .filter(index -> index >= 0)
                .mapToLong(index -> keys.stream()
                        .filter(key -> isEmpty(key.values(), index))
                        .count())
                .sum();
    }

    /** Runs one statement that has so many of them, and returns how many rows it matched. */
    long execute(String sql, long count) throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            if (count == 0) {
                return statement.executeLargeUpdate(sql);
            }
            session.execute(RELAX);
            try {
                long rows = statement.executeLargeUpdate(sql);
                if (session.queryOne("SELECT @@warning_count", row -> row.getLong(1)) > count) {
                    throw TargetRefusals.rejected(
                            plan, null, null, "a value would be cut or changed", Obstacle.TYPE, null);
                }
                return rows;
            } finally {
                session.execute(RESTORE);
            }
        }
    }

    private static boolean isEmpty(Row row, int place) {
        return !row.isAbsent(place) && !row.isNull(place) && row.cell(place).length == 0;
    }
}
