package io.penstock.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stop with a sentence for the user: the object, the evidence and the remedy. It holds no row value but a key. */
public final class PenstockException extends RuntimeException {
    /** The way back from every refusal that leaves the target unusable. */
    public static final String START_OVER =
            "To start over, run `penstock remove`, drop or empty the target's tables, and run again.";

    private static final long serialVersionUID = 1L;
    private static final int MAX_CAUSES = 32;

    private final ErrorCode code;
    private final @Nullable String fix;

    public PenstockException(ErrorCode code, String message) {
        this(code, message, null, null);
    }

    public PenstockException(ErrorCode code, String message, Throwable cause) {
        this(code, message, null, cause);
    }

    private PenstockException(ErrorCode code, String message, @Nullable String fix, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.fix = fix;
    }

    /** A problem that the given SQL mends. */
    public static PenstockException fixable(ErrorCode code, String problem, String sql) {
        return new PenstockException(code, problem + " Run: " + sql, sql, null);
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

    /** The code and the message, on one line. */
    public String sentence() {
        return code + ": " + String.valueOf(getMessage()).replaceAll("\\s*\\R\\s*", " ");
    }
}
