package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import java.sql.SQLException;

/**
 * How completely a server logs at this moment.
 *
 * @param seconds its clock
 * @param flushes whether each commit is on disk, in the binlog and in InnoDB, before anyone sees it
 * @param silent whether it is a MariaDB that would not log what it applied as a replica
 * @param gtids whether every transaction has a GTID
 * @param elsewhere the transactions that it has and may have in no file: MySQL's purged ones, or MariaDB's last applied ones
 */
public record LoggingState(long seconds, boolean flushes, boolean silent, boolean gtids, MysqlPosition elsewhere) {
    private static final String COMMON =
            "SELECT unix_timestamp(), @@sync_binlog = 1 AND @@innodb_flush_log_at_trx_commit IN (1, 3), ";

    public static LoggingState read(Session session) throws SQLException {
        boolean mariaDb = MysqlConnector.isMariaDb(session);
        return session.queryOne(
                COMMON
                        + (mariaDb
                                ? "NOT @@log_slave_updates, true, @@global.gtid_slave_pos"
                                : "false, @@gtid_mode = 'ON', @@global.gtid_purged"),
                row -> new LoggingState(
                        row.getLong(1),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        mariaDb
                                ? MysqlPosition.Domains.parse(row.getString(5))
                                : new MysqlPosition.Gtids(GtidSet.parse(row.getString(5)))));
    }
}
