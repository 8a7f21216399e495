package io.penstock.model.error;

import java.io.Serializable;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stop with a sentence for the user: the object, the evidence and the remedy. It holds no password, and no row value but a key. */
public final class PenstockException extends RuntimeException {
    /** The way back from every refusal that leaves the target unusable. */
    public static final String START_OVER = "To start over, copy every table again with `penstock run FILE --recopy`.";

    private static final long serialVersionUID = 1L;
    private static final int MAX_CAUSES = 32;
    /** The words that stand between a problem and the SQL that mends it. */
    public static final String RUN = " Run: ";

    private final ErrorCode code;
    private final @Nullable String fix;
    private final PenstockException[] others;

    private @Nullable Outdated outdated;

    /**
     * A table whose rows the log no longer accounts for.
     *
     * @param reason follows the word "because"
     */
    public record Outdated(String table, String reason) implements Serializable {}

    public PenstockException(ErrorCode code, String message) {
        this(code, message, null, null);
    }

    public PenstockException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, message, null, cause);
    }

    private PenstockException(ErrorCode code, String message, @Nullable String fix, @Nullable Throwable cause) {
        this(code, message, fix, cause, new PenstockException[0]);
    }

    private PenstockException(
            ErrorCode code,
            String message,
            @Nullable String fix,
            @Nullable Throwable cause,
            PenstockException[] others) {
        super(masked(message, fix), withoutValues(cause));
        this.others = others;
        this.code = code;
        this.fix = fix;
    }

    /** Logs print a cause, and a server's own words can quote a row. Those about a connection or a login cannot. */
    private static @Nullable Throwable withoutValues(@Nullable Throwable cause) {
        if (!(cause instanceof SQLException said)
                || said.getSQLState() == null
                || said.getSQLState().matches("[02]8...")) {
            return cause;
        }
        SQLException bare = new SQLException(
                "SQLSTATE %s, error %d".formatted(said.getSQLState(), said.getErrorCode()),
                said.getSQLState(),
                said.getErrorCode());
        bare.setStackTrace(said.getStackTrace());
        return bare;
    }

    /** The SQL is left as it must be run. */
    private static String masked(String message, @Nullable String fix) {
        int end = message.length() - (fix == null ? 0 : fix.length());
        return Secrets.mask(message.substring(0, end)) + message.substring(end);
    }

    /** Returns a problem that the given SQL mends. */
    public static PenstockException fixable(ErrorCode code, String problem, String sql) {
        return new PenstockException(code, problem + RUN + sql, sql, null);
    }

    public static Optional<PenstockException> findIn(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof PenstockException found) {
                return Optional.of(found);
            }
        }
        return Optional.empty();
    }

    /** Returns the first of the problems, which carries the others along. */
    static PenstockException ofAll(List<PenstockException> problems) {
        return problems.get(0).with(problems.stream().skip(1).toArray(PenstockException[]::new));
    }

    /** Returns this problem, and those that were found together with it. */
    public List<PenstockException> all() {
        return others.length == 0
                ? List.of(this)
                : Stream.concat(Stream.of(with()), Arrays.stream(others)).toList();
    }

    /** Returns this problem with one more way out. The SQL stays last. */
    public PenstockException withRemedy(String remedy) {
        String message = String.valueOf(getMessage());
        int end = message.length() - (fix == null ? 0 : RUN.length() + fix.length());
        return new PenstockException(
                code, message.substring(0, end) + " " + remedy + message.substring(end), fix, getCause(), others);
    }

    /** Returns this problem without the parts of its message that match. */
    public PenstockException without(Pattern words) {
        return new PenstockException(
                code, words.matcher(String.valueOf(getMessage())).replaceAll(""), fix, getCause(), others);
    }

    private PenstockException with(PenstockException... companions) {
        PenstockException copy = new PenstockException(code, String.valueOf(getMessage()), fix, getCause(), companions);
        copy.outdated = outdated;
        return copy;
    }

    /** Says that copying this one table again would mend it. */
    public PenstockException outdating(Object table, String reason) {
        outdated = new Outdated(table.toString(), reason);
        return this;
    }

    public @Nullable Outdated outdated() {
        return outdated;
    }

    public ErrorCode code() {
        return code;
    }

    public @Nullable String fix() {
        return fix;
    }

    /** Flink's web UI and logs show this. */
    @Override
    @SuppressWarnings("OverrideThrowableToString") // The message is also shown without its code.
    public String toString() {
        return sentence();
    }

    /** Returns the code and the message, on one line. */
    public String sentence() {
        return code + ": " + String.valueOf(getMessage()).replaceAll("\\s*\\R\\s*", " ");
    }
}
