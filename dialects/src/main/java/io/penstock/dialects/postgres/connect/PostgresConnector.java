package io.penstock.dialects.postgres.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.dialects.InterruptibleSocketFactory;
import io.penstock.dialects.Session;
import io.penstock.dialects.ShadedDrivers;
import io.penstock.dialects.url.Hosts;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Logins;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Timings;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** Opens connections. All of them pin the settings that decide how values are printed, read and compared. */
public final class PostgresConnector {
    public static final int OLDEST_VERSION = 14;
    public static final String LOCK_TIMEOUT = "'15min'";

    private static final int DEFAULT_PORT = 5432;
    private static final int LOGIN_TIMEOUT_SECONDS = 30;
    private static final Duration READ_TIMEOUT = Duration.ofMinutes(20);
    private static final Duration WRITE_TIMEOUT = Duration.ofHours(2);

    private static final int FIRST_VERSION_WITH_TRANSACTION_TIMEOUT = 17;

    // With row_security off, a policy that would hide rows is an error instead.
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            Map.entry("TimeZone", "'UTC'"),
            Map.entry("DateStyle", "'ISO'"),
            Map.entry("IntervalStyle", "'postgres'"),
            Map.entry("extra_float_digits", "3"),
            Map.entry("bytea_output", "'hex'"),
            Map.entry("lc_monetary", "'C'"),
            Map.entry("xmloption", "'content'"),
            Map.entry("array_nulls", "on"),
            Map.entry("standard_conforming_strings", "on"),
            Map.entry("quote_all_identifiers", "off"),
            Map.entry("row_security", "off"),
            Map.entry("jit", "off"),
            Map.entry("check_function_bodies", "off"),
            Map.entry("default_transaction_isolation", "'read committed'"),
            Map.entry("statement_timeout", "0"),
            Map.entry("lock_timeout", LOCK_TIMEOUT),
            Map.entry("idle_in_transaction_session_timeout", "'15min'"),
            Map.entry("idle_session_timeout", "0"));

    static {
        // The driver registers itself as it loads, and DriverManager outlives the job.
        if (ShadedDrivers.isOurs(Driver.class) && Driver.isRegistered()) {
            try {
                Driver.deregister();
            } catch (SQLException e) {
                throw new IllegalStateException("Cannot take the Postgres driver out of DriverManager", e);
            }
        }
    }

    private PostgresConnector() {}

    public static Session readOnly(Endpoint endpoint) {
        return open(endpoint, interruptible(), READ_TIMEOUT, Map.of("default_transaction_read_only", "on"));
    }

    public static Session readWrite(Endpoint endpoint) {
        return open(endpoint, interruptible(), WRITE_TIMEOUT, Map.of());
    }

    /** The session's socket is a plain one, which is cheaper to poll; its user must never block on it for long. */
    public static Session replication(Endpoint endpoint) {
        Properties properties = new Properties();
        PGProperty.REPLICATION.set(properties, "database");
        PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
        PGProperty.ALLOW_ENCODING_CHANGES.set(properties, true);
        return open(endpoint, properties, Duration.ofMinutes(1), Map.of());
    }

    /** Opens a session for decoding a slot through SQL. It is silent while the server decodes a batch. */
    public static Session decoding(Endpoint endpoint) {
        Properties properties = interruptible();
        PGProperty.ALLOW_ENCODING_CHANGES.set(properties, true);
        return open(endpoint, properties, Duration.ofMinutes(3), Map.of());
    }

    private static Properties interruptible() {
        Properties properties = new Properties();
        PGProperty.SOCKET_FACTORY.set(properties, InterruptibleSocketFactory.class.getName());
        PGProperty.TCP_KEEP_ALIVE.set(properties, true);
        return properties;
    }

    private static Session open(
            Endpoint endpoint, Properties properties, Duration timeout, Map<String, String> moreSettings) {
        Session session = new Session(connect(endpoint, properties), endpoint, PostgresErrors::translate);
        return session.handTo("set up the connection", () -> {
            session.connection().setNetworkTimeout(Runnable::run, (int)
                    Timings.silence(timeout).toMillis());
            int version = majorVersion(session);
            if (version < OLDEST_VERSION) {
                throw new PenstockException(
                        ErrorCode.SERVER_SETTING,
                        "Cannot use the %s %s: it runs Postgres %d. Upgrade it to %d or later."
                                .formatted(endpoint.role(), endpoint, version, OLDEST_VERSION));
            }
            Map<String, String> settings = new TreeMap<>(SETTINGS);
            settings.putAll(moreSettings);
            if (version >= FIRST_VERSION_WITH_TRANSACTION_TIMEOUT) {
                settings.put("transaction_timeout", "0");
            }
            pin(session, settings);
            return session;
        });
    }

    private static void pin(Session session, Map<String, String> settings) throws SQLException {
        if (!PostgresPooling.isNeeded(session)) {
            session.set(settings);
        } else if (session.endpoint().role().equals("source")) {
            throw PostgresPooling.refusalOfSource(session.endpoint());
        } else {
            session.useThroughPooler(new PostgresPooling(session, settings));
        }
    }

    public static int majorVersion(Session session) throws SQLException {
        return session.connection().getMetaData().getDatabaseMajorVersion();
    }

    /** Returns whether the server lacks a fix, given the minor version that brought it to each major one. */
    public static boolean isBefore(Session session, Map<Integer, Integer> fixedIn) throws SQLException {
        return session.connection().getMetaData().getDatabaseMinorVersion()
                < fixedIn.getOrDefault(majorVersion(session), 0);
    }

    private static Connection connect(Endpoint endpoint, Properties properties) {
        if (endpoint.otherHosts().isEmpty()) {
            return Logins.open(endpoint, password -> connect(endpoint, properties, password));
        } else if (!endpoint.parameters()
                .getOrDefault(PostgresUrl.SERVER_TYPE, "any")
                .matches("any|primary|master|preferPrimary")) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot use the %s %s: it asks for a standby among several hosts, and every connection must reach the same one. Name that host alone."
                            .formatted(endpoint.role(), endpoint));
        }
        return Hosts.primary(
                endpoint, host -> connect(host.withParameter(PostgresUrl.SERVER_TYPE, "primary"), properties));
    }

    private static Connection connect(Endpoint endpoint, Properties ours, @Nullable String password) {
        Properties properties = new Properties();
        properties.putAll(ours);
        properties.putAll(endpoint.parameters());
        if (!endpoint.role().equals("source")) {
            // A target's names are all written with their schemas, and a pooler refuses a search path at login.
            properties.remove(PostgresUrl.SEARCH_PATH);
        }
        PGProperty.HOST_RECHECK_SECONDS.set(properties, 0);
        PGProperty.USER.set(properties, endpoint.user());

        if (password != null) {
            PGProperty.PASSWORD.set(properties, password);
        }
        PGProperty.APPLICATION_NAME.set(properties, PostgresUrl.sessionName(endpoint, ""));
        PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "10");
        PGProperty.SOCKET_TIMEOUT.set(properties, LOGIN_TIMEOUT_SECONDS);
        PGProperty.TCP_KEEP_ALIVE.set(properties, true);
        // Values must reach us as the server's own text, and the detail of an error can quote a whole row.
        PGProperty.BINARY_TRANSFER.set(properties, false);
        PGProperty.LOG_SERVER_ERROR_DETAIL.set(properties, false);
        String url = "jdbc:postgresql://%s:%d/%s"
                .formatted(
                        endpoint.host(),
                        Objects.requireNonNullElse(endpoint.port(), DEFAULT_PORT),
                        URLEncoder.encode(endpoint.database(), UTF_8));
        PostgresTls tls = new PostgresTls(endpoint);
        try (tls) {
            return requireNonNull(new Driver().connect(url, tls.applyTo(properties)));
        } catch (SQLException e) {
            throw tls.explain(e);
        }
    }
}
