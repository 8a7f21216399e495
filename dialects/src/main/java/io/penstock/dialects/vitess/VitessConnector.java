package io.penstock.dialects.vitess;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlUrl;
import io.penstock.dialects.url.UrlRules;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Opens connections to vtgate's SQL port. */
public final class VitessConnector {
    /** The URL parameters for the stream, beside those for the SQL port. */
    public static final Set<String> STREAM_PARAMETERS =
            Set.of("grpc-port", "grpc-user", "grpc-password", "grpc-sslmode", "tablet-type", "stall-timeout");

    public static final UrlRules URL_RULES = MysqlUrl.RULES.forProxy(STREAM_PARAMETERS);

    // OLAP lifts the limits on a result's size, and streams it.
    private static final String SETTINGS = """
            SET workload = olap, time_zone = '+00:00', div_precision_increment = 4, default_week_format = 0, sql_big_selects = 1, max_execution_time = 0
            """;
    // vtgate takes a SET that it does not pass on without an error.
    private static final String SETTINGS_HOLD = """
            SELECT if(@@time_zone = 'SYSTEM', @@global.system_time_zone, @@time_zone) IN ('+00:00', 'UTC', 'Etc/UTC')
                AND @@div_precision_increment = 4 AND @@default_week_format = 0
            """;
    private static final String SELECT = "SELECT ";
    // A tablet would otherwise answer a query with the result of an identical one that began earlier.
    private static final String UNSHARED = "/*vt+ CONSOLIDATOR=disabled */ ";

    // vtgate refuses to SET this.
    private static final String ANY_DEPTH = "/*+ SET_VAR(cte_max_recursion_depth = 4294967295) */ ";

    private VitessConnector() {}

    /** Opens a session for what only vtgate knows: the shards and the VSchema. */
    public static Session keyspace(Endpoint endpoint) {
        return MysqlConnector.throughProxy(
                endpoint, sqlParameters(endpoint), endpoint.database() + "@primary", sql -> sql);
    }

    /** The session's queries go to that shard's primary, where MySQL itself answers them. */
    public static Session shard(Endpoint endpoint, String shard) {
        Session session = MysqlConnector.throughProxy(
                endpoint,
                sqlParameters(endpoint),
                "%s:%s@primary".formatted(endpoint.database(), shard),
                VitessConnector::hinted);
        return session.handTo("set up the connection", () -> {
            session.execute(SETTINGS);
            if (!session.holds(SETTINGS_HOLD)) {
                throw new PenstockException(
                        ErrorCode.SERVER_SETTING,
                        "Cannot read the shard %s of %s: vtgate ignores SET, and the shard's own settings would change what filters and timestamps mean. Run vtgate with --enable-system-settings, or give the shards time_zone = '+00:00', div_precision_increment = 4 and default_week_format = 0."
                                .formatted(shard, endpoint));
            }
            return session;
        });
    }

    private static String hinted(String sql) {
        return sql.startsWith(SELECT)
                ? SELECT + (sql.contains("WITH RECURSIVE") ? ANY_DEPTH : "") + UNSHARED + sql.substring(SELECT.length())
                : sql;
    }

    private static Map<String, String> sqlParameters(Endpoint endpoint) {
        Map<String, String> parameters = new HashMap<>(endpoint.parameters());
        parameters.keySet().removeAll(STREAM_PARAMETERS);
        return parameters;
    }
}
