package io.penstock.sources.mysql.shared.query;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a query of ours that waits for another connection's lock on a table. */
public final class TableLocks {
    private static final String WAITING =
            "SELECT id, info FROM information_schema.processlist WHERE db = database() AND state LIKE 'Waiting for table%lock' AND info IS NOT NULL";
    private static final String HOLDER = """
            SELECT holder.processlist_id FROM performance_schema.threads waiter
            JOIN performance_schema.metadata_locks wanted ON wanted.owner_thread_id = waiter.thread_id AND wanted.lock_status = 'PENDING'
            JOIN performance_schema.metadata_locks held ON held.object_schema = wanted.object_schema AND held.object_name = wanted.object_name
                AND held.lock_status = 'GRANTED'
            JOIN performance_schema.threads holder ON holder.thread_id = held.owner_thread_id
            WHERE waiter.processlist_id = ? ORDER BY holder.processlist_info IS NOT NULL, holder.processlist_time DESC LIMIT 1
            """;
    // Our queries give a table its own name as an alias. Only that name is taken, since the rest can hold keys.
    private static final Pattern OUR_TABLE = Pattern.compile("(?i) FROM (?:\\S+\\.)?(`[^`]+`|\\w+) AS \\1(?: |$)");

    private TableLocks() {}

    /** Names the table, and the lock's holder if the account may read the performance schema. */
    public static Optional<String> obstacle(Session session) throws SQLException {
        for (Map.Entry<Long, String> query :
                session.queryAsIs(WAITING, row -> Map.entry(row.getLong(1), row.getString(2)))) {
            Matcher table = OUR_TABLE.matcher(query.getValue());
            if (table.find()) {
                return Optional.of("%s cannot be read until %s gives up its lock"
                        .formatted(table.group(1).replace("`", ""), holderFor(session, query.getKey())));
            }
        }
        return Optional.empty();
    }

    private static String holderFor(Session session, long waiter) throws SQLException {
        Optional<Long> holder = Optional.empty();
        try {
            holder = session.queryFirst(HOLDER, row -> row.getLong(1), waiter);
        } catch (SQLException e) {
            if (!MysqlErrors.isDenied(e)) {
                throw e;
            }
        }
        return holder.map(id -> "the connection " + id).orElse("another connection (see SHOW PROCESSLIST)");
    }
}
