package io.penstock.sources.vitess.keyspace;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.common.Refusals;
import java.sql.SQLException;
import java.util.List;

/**
 * Refuses a table whose writes MoveTables has switched to another keyspace, of which the stream says nothing. From then on the
 * tablets deny the table, until it is dropped, which the stream shows, or switched back, with every change that it missed.
 */
public final class MovedTables {
    // MySQL joins at most 61 tables.
    private static final int TABLES_PER_QUERY = 50;
    // The time limit keeps the log from waiting behind a lock.
    private static final String PROBE = "SELECT /*+ MAX_EXECUTION_TIME(100) */ 1 FROM %s WHERE 1 = 0";

    private MovedTables() {}

    public static void requireNone(List<Session> shards, List<TableName> tables) {
        for (Session shard : shards) {
            for (int from = 0; from < tables.size(); from += TABLES_PER_QUERY) {
                List<TableName> some = tables.subList(from, Math.min(tables.size(), from + TABLES_PER_QUERY));
                if (deniesAny(shard, some)) {
                    some.forEach(table -> requireServed(shard, table));
                }
            }
        }
    }

    private static void requireServed(Session shard, TableName table) {
        if (deniesAny(shard, List.of(table))) {
            throw Refusals.unsupportedTable(
                    table,
                    "its tablets deny it, as they do once MoveTables has switched its writes to another keyspace. Leave it out here, and follow it there with a pipeline of its own. If its traffic is switched back, run again.");
        }
    }

    /** Outside a transaction, vtgate would hold a denied query for a minute, in the hope of new routing rules. */
    private static boolean deniesAny(Session shard, List<TableName> tables) {
        return shard.call("look for moved tables", () -> {
            shard.execute("BEGIN");
            try {
                shard.execute(
                        PROBE.formatted(tables.stream().map(MysqlSql::quote).collect(joining(", "))));
                return false;
            } catch (SQLException e) {
                // A tablet denies before it runs a query, so another failure, as for a dropped table, hides no denial.
                return String.valueOf(e.getMessage()).contains("enforce denied tables");
            } finally {
                shard.execute("ROLLBACK");
            }
        });
    }
}
