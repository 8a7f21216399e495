package io.penstock.backup.parquet.page;

/** The bytes are not the file that was asked for. The message is a short reason, and holds no row value. */
public final class UnreadableFileException extends RuntimeException {
    public UnreadableFileException(String reason) {
        super(reason);
    }

    public UnreadableFileException(String reason, Throwable cause) {
        super(reason, cause);
    }

    public static void check(boolean holds, String reason) {
        if (!holds) {
            throw new UnreadableFileException(reason);
        }
    }
}
