package io.penstock.dialects.mysql.connect;

import static java.util.Objects.requireNonNull;

import com.mysql.cj.jdbc.AbandonedConnectionCleanupThread;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.penstock.dialects.Session;
import io.penstock.dialects.ShadedDrivers;
import io.penstock.dialects.url.Hosts;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Logins;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Timings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens connections. All of them pin the settings that decide how values are printed, read and compared. */
public final class MysqlConnector {

    private static final int DEFAULT_PORT = 3306;
    private static final String LOGIN_TIMEOUT_MILLIS = "30000";
    private static final Duration READ_TIMEOUT = Timings.silence(Duration.ofMinutes(20));
    private static final Duration WRITE_TIMEOUT = Timings.silence(Duration.ofHours(2));
    private static final Pattern VERSION = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)");
    // A table may hold zero dates and February 31, so both modes must take them.
    private static final String READING_MODE = "ALLOW_INVALID_DATES";
    private static final String WRITING_MODE =
            "STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION";
    // With no character set for results, text arrives as it is stored, which is how the binlog has it too.
    private static final String SETTINGS = """
            SET NAMES utf8mb4, character_set_results = NULL, time_zone = '+00:00', sql_auto_is_null = 0, sql_safe_updates = 0,
                sql_big_selects = 1, sql_select_limit = 18446744073709551615, sql_quote_show_create = 1, completion_type = 0,
                div_precision_increment = 4, default_week_format = 0, lc_time_names = 'en_US', wait_timeout = 2147483,
                net_write_timeout = 86400, lock_wait_timeout = 900, innodb_lock_wait_timeout = 900, autocommit = 1,
            """;
    // A generated key is in the binlog whether or not the catalog shows it.
    private static final String MYSQL_SETTINGS =
            "max_execution_time = 0, cte_max_recursion_depth = 4294967295 /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */";
    // Past its limit of 1,000 steps, a recursive query ends without an error.
    private static final String MARIADB_SETTINGS = "max_statement_time = 0, max_recursive_iterations = 4294967295";

    static {
        // The thread would outlive the job, and has nothing to do: we close every connection.
        if (ShadedDrivers.isOurs(NonRegisteringDriver.class)) {
            AbandonedConnectionCleanupThread.uncheckedShutdown();
        }
    }

    private MysqlConnector() {}

    public static Session readOnly(Endpoint endpoint) {
        return open(
                endpoint,
                READING_MODE,
                READ_TIMEOUT,
                List.of("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"));
    }

    /** The session is strict, has no foreign key acting, and takes several statements to a text. */
    public static Session readWrite(Endpoint endpoint) {
        // Read committed takes no gap locks, on which parallel writers would deadlock.
        return open(
                endpoint,
                WRITING_MODE,
                WRITE_TIMEOUT,
                List.of(
                        "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
                        "SET foreign_key_checks = 0, unique_checks = 1"));
    }

    /** Opens a session for reading through a proxy that has its own ways of pinning settings. Only the sql_mode is set. */
    public static Session throughProxy(
            Endpoint endpoint, Map<String, String> parameters, String database, UnaryOperator<String> hints) {
        Session session = new Session(
                connect(endpoint, parameters, database, READING_MODE), endpoint, MysqlErrors::translate, hints);
        return session.handTo("set up the connection", () -> {
            session.connection().setNetworkTimeout(Runnable::run, (int) READ_TIMEOUT.toMillis());
            return session;
        });
    }

    public static boolean isMariaDb(Session session) throws SQLException {
        return version(session).contains("MariaDB");
    }

    private static Session open(Endpoint endpoint, String mode, Duration timeout, List<String> moreSettings) {
        Connection connection = endpoint.otherHosts().isEmpty()
                ? connect(endpoint, endpoint.parameters(), endpoint.database(), mode)
                : Hosts.primary(endpoint, host -> connectToPrimary(host, mode));
        Session session = new Session(connection, endpoint, MysqlErrors::translate);
        return session.handTo("set up the connection", () -> {
            session.connection().setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
            requireSupported(session);
            requireOwnSession(session);
            session.execute(SETTINGS + (isMariaDb(session) ? MARIADB_SETTINGS : MYSQL_SETTINGS));
            for (String setting : moreSettings) {
                session.execute(setting);
            }
            return session;
        });
    }

    private static Connection connectToPrimary(Endpoint host, String mode) {
        Session session =
                new Session(connect(host, host.parameters(), host.database(), mode), host, MysqlErrors::translate);
        return session.handTo("set up the connection", () -> {
            if (!session.holds("SELECT @@global.read_only IN ('0', 'OFF')")) {
                throw new PenstockException(ErrorCode.UNREACHABLE, "%s is read-only.".formatted(host.hosts()));
            }
            return session.connection();
        });
    }

    private static void requireSupported(Session session) throws SQLException {
        Matcher version = VERSION.matcher(version(session));
        int number =
                version.lookingAt() ? 100 * Integer.parseInt(version.group(1)) + Integer.parseInt(version.group(2)) : 0;
        if (number < (isMariaDb(session) ? 1011 : 800)) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot use the %s %s: it runs version %s. Upgrade it to MySQL 8.0 or MariaDB 10.11, or later."
                            .formatted(session.endpoint().role(), session.endpoint(), version(session)));
        }
    }

    /**
     * A proxy that shares sessions can drop our settings between any two statements, or hand them to the application.
     * It must greet its clients itself, and so with another id than the session's.
     */
    private static void requireOwnSession(Session session) throws SQLException {
        long greeted = session.connection().unwrap(JdbcConnection.class).getId();
        if ((int) greeted != session.queryOne("SELECT connection_id() + 0", row -> (int) row.getLong(1))) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot use the %s %s: a proxy that keeps sessions of its own answers there, and can lose the settings that decide how values are read and written. Put the server's own address in the URL, or that of a proxy which only forwards TCP; for Vitess, use vitess://."
                            .formatted(session.endpoint().role(), session.endpoint()));
        }
    }

    public static String version(Session session) throws SQLException {
        return session.connection().getMetaData().getDatabaseProductVersion();
    }

    private static Connection connect(Endpoint endpoint, Map<String, String> parameters, String database, String mode) {
        return Logins.open(endpoint, password -> connect(endpoint, parameters, database, mode, password));
    }

    private static Connection connect(
            Endpoint endpoint,
            Map<String, String> parameters,
            String database,
            String mode,
            @Nullable String password) {
        Properties properties = new Properties();
        properties.setProperty("connectTimeout", LOGIN_TIMEOUT_MILLIS);
        properties.putAll(parameters);
        // The driver converts none of our values.
        properties.remove(Endpoint.TIME_ZONE);
        properties.setProperty("user", endpoint.user());

        if (password != null) {
            properties.setProperty("password", password);
        }
        properties.setProperty("dbname", database);
        properties.setProperty("socketFactory", MysqlSocketFactory.class.getName());
        properties.setProperty("socketTimeout", LOGIN_TIMEOUT_MILLIS);
        properties.setProperty("characterEncoding", "UTF-8");
        properties.setProperty("connectionAttributes", "program_name:penstock");
        // The driver escapes parameters by the mode that it finds at login, so the mode must be set by then.
        properties.setProperty("sessionVariables", "sql_mode='" + mode + "'");
        properties.setProperty("jdbcCompliantTruncation", "false");
        properties.setProperty("netTimeoutForStreamingResults", "0");
        properties.setProperty("useLocalSessionState", "true");
        properties.setProperty("allowMultiQueries", String.valueOf(mode.equals(WRITING_MODE)));
        String url = "jdbc:mysql://%s:%d/"
                .formatted(endpoint.host(), Objects.requireNonNullElse(endpoint.port(), DEFAULT_PORT));
        MysqlTls tls = new MysqlTls(endpoint);
        try (tls) {
            Connection connection = requireNonNull(new NonRegisteringDriver().connect(url, tls.applyTo(properties)));
            if (endpoint.role().equals("source")) {
                BoundedPackets.install(connection);
            }
            return connection;
        } catch (SQLException e) {
            throw tls.explain(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
