package io.penstock.sources.mysql.shared.catalog;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a server follows its own primaries, if it has any. Its binlog does not show that it has fallen behind them, or stopped. */
public final class Replica {
    /**
     * @param secondsBehind null unless both of its threads run
     * @param primary as much of the primary's {@linkplain MysqlCatalog#identity identity} as a replica knows
     */
    private record Channel(@Nullable Long secondsBehind, int errorNumber, int port, String primary) {}

    private final List<Channel> channels;
    private final @Nullable String missingGrant;

    private Replica(List<Channel> channels, @Nullable String missingGrant) {
        this.channels = channels;
        this.missingGrant = missingGrant;
    }

    public static Replica of(Session session) throws SQLException {
        if (!MysqlConnector.isMariaDb(session)) {
            // The newer words came with 8.0.22.
            boolean old = session.connection()
                    .getMetaData()
                    .getDatabaseProductVersion()
                    .matches("8\\.0\\.(1?\\d|2[01])\\b.*");
            return new Replica(
                    session.queryAsIs(old ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS", Replica::channel), null);
        }
        try {
            return new Replica(session.queryAsIs("SHOW ALL SLAVES STATUS", Replica::channel), null);
        } catch (SQLException e) {
            if (!MysqlErrors.isDenied(e)) {
                throw e;
            }
            // A promoted replica keeps its position, but is not read-only.
            boolean seemsOne = session.holds("SELECT @@gtid_slave_pos <> '' AND @@read_only")
                    || !session.queryAsIs("SHOW STATUS LIKE 'Slaves_running'", row -> row.getString(2))
                            .contains("0");
            return new Replica(List.of(), seemsOne ? Grants.of(session).sqlFor("SLAVE MONITOR") : null);
        }
    }

    public boolean isOne() {
        return !channels.isEmpty() || missingGrant != null;
    }

    /** Returns null if the lag cannot be told. */
    public @Nullable Duration behind() {
        return obstacle().isPresent()
                ? null
                : Duration.ofSeconds(channels.stream()
                        .mapToLong(channel -> requireNonNull(channel.secondsBehind()))
                        .max()
                        .orElse(0));
    }

    public Optional<String> obstacle() {
        if (missingGrant != null) {
            return Optional.of("it is a replica, and to see how far behind it is the account needs " + missingGrant);
        }
        return channels.stream()
                .filter(channel -> channel.secondsBehind() == null)
                .findFirst()
                .map(channel ->
                        "it is a replica that is not replicating%s. Start it; if it was promoted, run RESET REPLICA ALL"
                                .formatted(
                                        channel.errorNumber() == 0
                                                ? ""
                                                : " (error %d)".formatted(channel.errorNumber())));
    }

    /** Returns whether the two identities are of one table, here and on a primary. */
    public boolean follows(String own, String other) {
        String table = own.substring(own.indexOf('`'));
        return channels.stream()
                .anyMatch(channel -> other.endsWith(channel.primary() + table)
                        && (channel.port() == 0 || other.contains(" " + channel.port() + " ")));
    }

    private static Channel channel(ResultSet row) throws SQLException {
        Map<String, String> fields = new HashMap<>();
        ResultSetMetaData columns = row.getMetaData();
        for (int column = 1; column <= columns.getColumnCount(); column++) {
            fields.put(
                    columns.getColumnLabel(column).replace("Master", "Source").replace("Slave", "Replica"),
                    Objects.toString(row.getString(column), ""));
        }
        String seconds = fields.getOrDefault("Seconds_Behind_Source", "");
        boolean running =
                "Yes".equals(fields.get("Replica_IO_Running")) && "Yes".equals(fields.get("Replica_SQL_Running"));
        String uuid = fields.getOrDefault("Source_UUID", "");
        return new Channel(
                running && !seconds.isEmpty() ? Long.valueOf(seconds) : null,
                Math.max(row.getInt("Last_SQL_Errno"), row.getInt("Last_IO_Errno")),
                // MariaDB has no UUIDs, and many servers have the id 1.
                uuid.isEmpty() ? Integer.parseInt(fields.getOrDefault("Source_Port", "0")) : 0,
                uuid.isEmpty() ? " " + fields.get("Source_Server_Id") : uuid);
    }
}
