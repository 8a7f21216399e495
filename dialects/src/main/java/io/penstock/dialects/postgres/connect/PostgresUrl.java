package io.penstock.dialects.postgres.connect;

import static java.util.Map.entry;

import io.penstock.dialects.url.UrlRules;
import io.penstock.dialects.url.UrlRules.Spelled;
import io.penstock.model.access.Endpoint;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parameters of a Postgres URL, as its JDBC driver, libpq, Prisma and the providers write them. */
public final class PostgresUrl {
    /** Names the target's triggers and rules which may act on our writes, with commas between them. */
    public static final String ALLOW_TRIGGERS = "allow-triggers";

    static final String SEARCH_PATH = "currentSchema";
    static final String SERVER_TYPE = "targetServerType";
    private static final String APPLICATION = "ApplicationName";
    private static final String OUR_NAME = "penstock";
    // The server cuts a name at 63 characters, and a writer is found by the end of its own.
    private static final int MAX_NAME_LENGTH = 63;
    private static final Pattern FIRST_SCHEMA = Pattern.compile("\\s*(?:\"((?:[^\"]|\"\")+)\"|([^,\\s]+))");

    public static final UrlRules RULES = new UrlRules(
            // The driver ignores the last four, which are our own.
            Set.of(
                    "ssl",
                    "sslmode",
                    "sslrootcert",
                    "sslcert",
                    "sslkey",
                    "sslpassword",
                    "sslNegotiation",
                    "channelBinding",
                    "requireAuth",
                    "gssEncMode",
                    "connectTimeout",
                    "options",
                    APPLICATION,
                    SEARCH_PATH,
                    SERVER_TYPE,
                    "publication",
                    "failover",
                    PostgresPooling.PARAMETER,
                    ALLOW_TRIGGERS),
            Map.ofEntries(
                    entry("sslmode", new Spelled("sslmode", mode -> mode.equals("no-verify") ? "require" : mode)),
                    entry("sslnegotiation", Spelled.as("sslNegotiation")),
                    entry("channel_binding", Spelled.as("channelBinding")),
                    entry("require_auth", Spelled.as("requireAuth")),
                    entry("gssencmode", Spelled.as("gssEncMode")),
                    entry("connect_timeout", Spelled.seconds("connectTimeout", 1)),
                    entry("application_name", Spelled.as(APPLICATION)),
                    entry("schema", new Spelled(SEARCH_PATH, name -> '"' + name.replace("\"", "\"\"") + '"')),
                    entry("search_path", Spelled.as(SEARCH_PATH)),
                    entry(
                            "target_session_attrs",
                            Spelled.choice(
                                    SERVER_TYPE,
                                    Map.of(
                                            "any",
                                            "any",
                                            "read-write",
                                            "primary",
                                            "primary",
                                            "primary",
                                            "read-only",
                                            "secondary",
                                            "standby",
                                            "secondary",
                                            "prefer-standby",
                                            "preferSecondary")))),
            // A pooler is known at login, so Prisma's word for one is not needed.
            Set.of(
                    "pgbouncer",
                    "connection_limit",
                    "pool_timeout",
                    "socket_timeout",
                    "statement_cache_size",
                    "pool",
                    "supa",
                    "uselibpqcompat",
                    "keepalives",
                    "keepalives_idle",
                    "keepalives_interval",
                    "keepalives_count",
                    "tcpKeepAlive",
                    "client_encoding",
                    "encoding",
                    "charset",
                    "serverVersion",
                    "prepareThreshold",
                    "reWriteBatchedInserts",
                    "stringtype"),
            true);

    private PostgresUrl() {}

    /** Returns the first schema of the search path that the URL sets, unquoted. */
    public static Optional<String> schemaOf(Endpoint endpoint) {
        return Optional.ofNullable(endpoint.parameters().get(SEARCH_PATH))
                .map(FIRST_SCHEMA::matcher)
                .filter(Matcher::lookingAt)
                .map(name -> name.group(1) != null
                        ? name.group(1).replace("\"\"", "\"")
                        : name.group(2).toLowerCase(Locale.ROOT));
    }

    /** Returns how the name of a session ends, whatever the URL calls it. The purpose may be empty. */
    public static String sessionSuffix(String purpose) {
        return (OUR_NAME + " " + purpose).strip();
    }

    /** Our name follows the URL's name, which may be the application's own or a synchronous standby's. */
    public static String sessionName(Endpoint endpoint, String purpose) {
        String suffix = sessionSuffix(purpose);
        String given = endpoint.parameters().getOrDefault(APPLICATION, "").replaceAll("[^ -~]", "?");
        int room = Math.max(0, MAX_NAME_LENGTH - suffix.length() - 1);
        return (given.substring(0, Math.min(given.length(), room)) + " " + suffix).strip();
    }
}
