package io.penstock.sinks.sql.database;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;

/** The rows that a target's tables hold before a start. */
public final class HeldRows {
    private HeldRows() {}

    /** Returns zero for a table that is not there. It stops at the limit, since the wrong database can be a very large one. */
    public static long count(TargetDatabase database, TablePlan table, long limit) throws SQLException {
        TableName name = database.nameOf(table.name(), table);
        return database.exists(name) ? count(database, name, limit) : 0;
    }

    public static long count(TargetDatabase database, TableName onTarget, long limit) throws SQLException {
        String sql = "SELECT count(*) FROM (SELECT 1 AS one FROM %s LIMIT %d) AS held"
                .formatted(database.plain().quote(onTarget), limit);
        return database.session().queryAsIs(sql, row -> row.getLong(1)).get(0);
    }

    /** A table can have gained rows since the user was shown it, and a pattern can bring in one that was never shown. */
    public static void requireAgreed(TargetDatabase database, Scope newcomers) throws SQLException {
        for (TablePlan table : newcomers.tables()) {
            if (!database.replacement().tables().contains(table.targetName()) && count(database, table, 1) > 0) {
                throw new PenstockException(
                        ErrorCode.TARGET_NOT_EMPTY,
                        "Cannot take in %s: the target's table%s already holds rows. `penstock check FILE` counts them, and says how to go on."
                                .formatted(table.name(), table.isRenamedOnTarget() ? " " + table.targetName() : ""));
            }
        }
    }
}
