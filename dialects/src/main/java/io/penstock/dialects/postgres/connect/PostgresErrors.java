package io.penstock.dialects.postgres.connect;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts the server's errors by SQLSTATE alone, since their words are translated and can quote users' data. */
public final class PostgresErrors {
    public static final String UNIQUE_VIOLATION = "23505";
    public static final String INSUFFICIENT_PRIVILEGE = "42501";
    public static final String OBJECT_IN_USE = "55006";

    // A reader that is not serializable gets this state only from a conflict with recovery.
    private static final String CONFLICT = "40001";

    // The state has this meaning at a login. A statement gets it for other reasons.
    private static final String NOT_ACCEPTING_CONNECTIONS = "55000";
    // These mean a lost connection, a deadlock, no resources, an operator's action, a system error, a lock or idle
    // timeout, or a demotion.
    private static final List<String> PASSING =
            List.of("08", "40", "53", "57", "58030", "55P03", "25P03", "25P04", "25006");

    // Errors of these classes are raised by built-in or user-written functions, and quote their arguments.
    private static final List<String> ABOUT_VALUES = List.of("22", "P0", "38", "39", "2F");

    private static final Map<String, String> CONDITIONS = Map.of(
            "22001",
            "a value is too long",
            "22003",
            "a number is out of range",
            "22007",
            "a value is not a date or time",
            "22008",
            "a date or time is out of range",
            "22012",
            "division by zero",
            "2201B",
            "a regular expression is not valid",
            "22021",
            "a value is not valid in its encoding",
            "22P02",
            "a value is not valid for its type",
            "22P05",
            "a character is missing from the encoding");

    private PostgresErrors() {}

    public static boolean is(SQLException failure, String statePrefix) {
        return state(failure).startsWith(statePrefix);
    }

    /** Returns whether the same work may succeed later. */
    public static boolean isPassing(SQLException failure) {
        return PASSING.stream().anyMatch(prefix -> is(failure, prefix));
    }

    public static boolean isAboutValue(SQLException failure) {
        return ABOUT_VALUES.stream().anyMatch(prefix -> is(failure, prefix));
    }

    /** Returns what went wrong, with no row value in it. */
    public static String describe(SQLException failure) {
        String words = isAboutValue(failure)
                ? CONDITIONS.getOrDefault(state(failure), "a value was rejected")
                : serverWords(failure);
        return "%s (SQLSTATE %s)".formatted(words, state(failure));
    }

    /** Returns the message as it came. It can quote values, so it suits only statements that touch no row. */
    public static String serverWords(SQLException failure) {
        String message =
                details(failure).map(ServerErrorMessage::getMessage).orElse(String.valueOf(failure.getMessage()));
        return message.strip().replaceFirst("\\.\\z", "");
    }

    /** Returns what the server was doing. It can quote values. */
    public static String context(SQLException failure) {
        return details(failure).map(ServerErrorMessage::getWhere).orElse("");
    }

    static PenstockException translate(Endpoint endpoint, String action, SQLException failure) {
        String problem = "Cannot %s on the %s %s: %s.".formatted(action, endpoint.role(), endpoint, describe(failure));
        if (is(failure, CONFLICT) && endpoint.role().equals("source")) {
            return new PenstockException(
                    ErrorCode.UNREACHABLE,
                    problem
                            + " The standby gave way to its primary's changes. Keep hot_standby_feedback on, and raise max_standby_streaming_delay if this recurs.",
                    failure);
        }
        if (isPassing(failure)) {
            return new PenstockException(
                    ErrorCode.UNREACHABLE, problem + " Check the server and the network.", failure);
        }
        if (is(failure, INSUFFICIENT_PRIVILEGE)) {
            return new PenstockException(
                    ErrorCode.MISSING_GRANT,
                    problem + " `penstock check FILE` prints the grants that are needed.",
                    failure);
        }
        String message = problem + " See the server's log, and run `penstock check FILE`.";
        // A cause would carry the value into the log.
        return isAboutValue(failure)
                ? new PenstockException(ErrorCode.SERVER_ERROR, message)
                : new PenstockException(ErrorCode.SERVER_ERROR, message, failure);
    }

    static PenstockException translateLogin(Endpoint endpoint, SQLException failure) {
        String problem = "Cannot connect to the %s %s: %s.".formatted(endpoint.role(), endpoint, serverWords(failure));
        if (is(failure, "3D000")) {
            return new PenstockException(
                    ErrorCode.UNKNOWN_DATABASE, problem + " Create the database, or correct the URL.", failure);
        }
        if (is(failure, "28") || is(failure, "08004")) {
            return new PenstockException(
                    ErrorCode.LOGIN_FAILED,
                    problem + " Check the user, the password, sslmode and the server's pg_hba.conf.",
                    failure);
        }
        if (is(failure, INSUFFICIENT_PRIVILEGE)) {
            return new PenstockException(
                    ErrorCode.MISSING_GRANT,
                    problem + " The role needs CONNECT on the database and, on a source, REPLICATION.",
                    failure);
        }
        if (is(failure, NOT_ACCEPTING_CONNECTIONS)) {
            return new PenstockException(
                    ErrorCode.UNREACHABLE,
                    problem + " Wait for its maintenance to end, or set ALLOW_CONNECTIONS on the database.",
                    failure);
        }
        return new PenstockException(
                isPassing(failure) ? ErrorCode.UNREACHABLE : ErrorCode.LOGIN_FAILED,
                problem + " Check the URL, its TLS settings and the server.",
                failure);
    }

    private static Optional<ServerErrorMessage> details(SQLException failure) {
        return failure instanceof PSQLException server
                ? Optional.ofNullable(server.getServerErrorMessage())
                : Optional.empty();
    }

    private static String state(SQLException failure) {
        return Objects.toString(failure.getSQLState(), "");
    }
}
