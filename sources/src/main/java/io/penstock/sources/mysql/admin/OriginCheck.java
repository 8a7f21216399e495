package io.penstock.sources.mysql.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.sources.mysql.log.LogNotes;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import java.sql.SQLException;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whether a stored position was read from this database, or from one that shares its history as a replica does. */
final class OriginCheck {
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private OriginCheck() {}

    static boolean mayHaveGiven(Session session, String position, @Nullable String notes) throws SQLException {
        if (notes == null || !notes.startsWith("mysql-")) {
            // A position of Vitess names the servers of its shards, whose databases are not called as the keyspace is.
            return sharesHistory(session, position);
        }
        LogNotes known = LogNotes.parse(notes);
        return known.database().equalsIgnoreCase(MysqlCatalog.database(session))
                && sharesHistory(
                        session, position + " " + known.restart().bookmark().server());
    }

    private static boolean sharesHistory(Session session, String names) throws SQLException {
        if (!MysqlConnector.isMariaDb(session)) {
            return UUID.matcher(session.text("SELECT concat(@@server_uuid, ',', @@global.gtid_executed)"))
                    .results()
                    .anyMatch(server -> names.contains(server.group()));
        }
        // MariaDB names a server by a number that many share, so the server must also have come as far.
        return names.startsWith(MysqlPosition.Domains.FORMAT)
                && MysqlPosition.parse(names.split(" ", -1)[0]) instanceof MysqlPosition.Domains stored
                && (stored.byDomain().isEmpty() || hasPassed(session, stored));
    }

    private static boolean hasPassed(Session session, MysqlPosition.Domains stored) throws SQLException {
        return Pattern.compile(",")
                .splitAsStream(session.text("SELECT concat(@@gtid_binlog_state, ',', @@gtid_slave_pos)"))
                .flatMap(gtid -> MysqlPosition.Domains.parse(gtid).byDomain().values().stream())
                .anyMatch(here -> stored.byDomain().values().stream()
                        .anyMatch(last -> last.origin().equals(here.origin())
                                && Long.compareUnsigned(here.number(), last.number()) >= 0));
    }
}
