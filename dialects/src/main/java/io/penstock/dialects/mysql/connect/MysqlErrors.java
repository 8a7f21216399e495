package io.penstock.dialects.mysql.connect;

import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sorts the server's errors by number and SQLSTATE, since their words can quote users' data. */
public final class MysqlErrors {
    /** Finds the host of the account as which the server has let a user in. */
    private static final Pattern DENIED_ACCOUNT = Pattern.compile("'@'([^']*)' to database '");

    public static final int UNKNOWN_DATABASE = 1049;
    public static final int UNKNOWN_COLUMN = 1054;
    public static final int DUPLICATE_KEY = 1062;
    public static final int UNKNOWN_THREAD = 1094;
    public static final int UNKNOWN_ERROR = 1105;
    public static final int UNKNOWN_TABLE = 1146;
    public static final int LOCK_WAIT_TIMEOUT = 1205;
    public static final int DEFINITION_NEWER_THAN_SNAPSHOT = 1412;

    private static final int SYNTAX = 1064;
    public static final int PACKET_TOO_LARGE = 1153;
    // These mean a lack of disk, memory, threads or connections; a shutdown; a lock wait; read-only after a failover; a
    // kill; or a timeout.
    private static final Set<Integer> PASSING = Set.of(
            1021, 1037, 1038, 1040, 1041, 1053, 1114, 1135, 1203, 1205, 1213, 1226, 1290, 1317, 1836, 1927, 1969, 3024,
            3032, 3168, 3169, 4031);
    // vtgate has one number for most of its own errors. Their beginnings are its own words, and hold no value.
    private static final Pattern PASSING_AT_PROXY = Pattern.compile(
            "^target: \\S+: (vttablet: )?(rpc error: code = (Unavailable|FailedPrecondition|DeadlineExceeded|Canceled|Aborted|ResourceExhausted|Code\\(17\\))|no healthy|primary is not serving|current keyspace is being resharded|Connection Closed)");
    private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227, 1370, 1401, 3879);
    private static final Map<Integer, String> CONDITIONS = Map.of(
            1048,
            "a NOT NULL column would be NULL",
            DUPLICATE_KEY,
            "two rows are equal under a unique index",
            1264,
            "a number is out of range",
            1265,
            "a value would be cut, or is not in its ENUM or SET",
            1292,
            "a value is not a date or time that the column takes",
            1366,
            "a value is not valid for its type or character set",
            1406,
            "a value is too long",
            1690,
            "a result is out of range",
            3141,
            "a value is not valid JSON",
            3819,
            "a CHECK constraint fails");

    private MysqlErrors() {}

    public static boolean is(SQLException failure, int number) {
        return failure.getErrorCode() == number;
    }

    /** Returns whether the same work may succeed later. */
    public static boolean isPassing(SQLException failure) {
        return !isTooLarge(failure)
                && (state(failure).startsWith("08")
                        || PASSING.contains(failure.getErrorCode())
                        || PASSING_AT_PROXY.matcher(serverWords(failure)).find());
    }

    public static boolean isDenied(SQLException failure) {
        return DENIED.contains(failure.getErrorCode());
    }

    /** Takes any error that is not known to be about something else, since such errors are many and quote the value. */
    public static boolean isAboutValue(SQLException failure) {
        return !isPassing(failure) && !isDenied(failure) && !isAboutNames(failure);
    }

    /** An error about the words of the statement counts too. */
    public static boolean isAboutNames(SQLException failure) {
        return state(failure).startsWith("42")
                || state(failure).startsWith("28")
                || state(failure).startsWith("3D");
    }

    /** Returns what went wrong, with no row value in it. */
    public static String describe(SQLException failure) {
        if (isTooLarge(failure)) {
            return "it is larger than max_allowed_packet";
        }
        String words = isAboutValue(failure) || is(failure, SYNTAX)
                ? CONDITIONS.getOrDefault(failure.getErrorCode(), "the server refused")
                : serverWords(failure);
        return "%s (error %d)".formatted(words, failure.getErrorCode());
    }

    /** Returns the message as it came. It can quote values, though the statement that vtgate adds is cut off. So it suits only statements that touch no row. */
    public static String serverWords(SQLException failure) {
        return String.valueOf(failure.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst(" \\(errno \\d+\\).*|: Sql: \".*", "")
                .strip()
                .replaceFirst("\\.\\z", "");
    }

    static PenstockException translate(Endpoint endpoint, String action, SQLException failure) {
        String problem = "Cannot %s on the %s %s: %s.".formatted(action, endpoint.role(), endpoint, describe(failure));
        if (isPassing(failure)) {
            return new PenstockException(
                    ErrorCode.UNREACHABLE, problem + " Check the server and the network.", failure);
        }
        if (isDenied(failure)) {
            return new PenstockException(
                    ErrorCode.MISSING_GRANT,
                    problem + " `penstock check FILE` prints the grants that are needed.",
                    failure);
        }
        // A cause could carry a value into the log.
        return new PenstockException(
                ErrorCode.SERVER_ERROR, problem + " See the server's log, and run `penstock check FILE`.");
    }

    static PenstockException translateLogin(Endpoint endpoint, SQLException failure) {
        Throwable root = failure;
        boolean untrusted = false;
        for (; root.getCause() != null; root = root.getCause()) {
            untrusted |= root.getCause() instanceof GeneralSecurityException;
        }
        String problem = "Cannot connect to the %s %s: %s."
                .formatted(
                        endpoint.role(),
                        endpoint,
                        root.equals(failure) || root.getMessage() == null ? serverWords(failure) : root.getMessage());
        if (is(failure, UNKNOWN_DATABASE)) {
            return new PenstockException(
                    ErrorCode.UNKNOWN_DATABASE, problem + " Create the database, or correct the URL.", failure);
        }
        Matcher account = DENIED_ACCOUNT.matcher(String.valueOf(failure.getMessage()));
        if (isDenied(failure) && account.find()) {
            // All of a target's grants come at once, since no later check can run until this one has passed.
            String privileges = endpoint.role().equals("source")
                    ? "SELECT"
                    : "SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, TRIGGER";
            return PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    problem + " Check the database's name.",
                    "GRANT %s ON %s.* TO %s@%s;"
                            .formatted(
                                    privileges,
                                    MysqlSql.quote(endpoint.database()),
                                    MysqlSql.string(endpoint.user()),
                                    MysqlSql.string(account.group(1))));
        }
        if (isDenied(failure)) {
            return new PenstockException(
                    ErrorCode.MISSING_GRANT,
                    problem + " Check the database's name, and grant the account SELECT on it.",
                    failure);
        }
        // The driver gives its own refusals, such as a server without TLS, the state 08001.
        return isPassing(failure) && !untrusted && !state(failure).equals("08001")
                ? new PenstockException(ErrorCode.UNREACHABLE, problem + " Check the URL and the server.", failure)
                : new PenstockException(
                        ErrorCode.LOGIN_FAILED,
                        problem + " Check the user, the password, sslmode and sslrootcert.",
                        failure);
    }

    private static boolean isTooLarge(SQLException failure) {
        return failure instanceof PacketTooBigException || is(failure, PACKET_TOO_LARGE);
    }

    private static String state(SQLException failure) {
        return Objects.toString(failure.getSQLState(), "");
    }

    /** Returns whether ALTER TABLE met a NULL, or a default, AUTO_INCREMENT or ON UPDATE that the column's new type cannot have. */
    public static boolean isUnfitDefinition(SQLException failure) {
        return Set.of(1063, 1067, 1101, 1138, 1265, 1294).contains(failure.getErrorCode());
    }
}
