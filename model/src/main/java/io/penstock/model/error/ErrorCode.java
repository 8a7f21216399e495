package io.penstock.model.error;

/** Every way in which Penstock stops. The names and exit codes are stable: scripts depend on them. */
public enum ErrorCode {
    BAD_COMMAND(2),
    BAD_PIPELINE_FILE(2),
    BAD_OPTION(2),
    UNKNOWN_DATABASE(2),
    UNKNOWN_BACKUP(2),
    BAD_KEY(2),
    BAD_MASK(2),
    UNKNOWN_TABLE(2),
    UNKNOWN_COLUMN(2),
    INVALID_FILTER(2),
    NONDETERMINISTIC_FILTER(2),

    SERVER_SETTING(3),
    MISSING_GRANT(3),
    ROW_SECURITY(3),
    UNSUPPORTED_TABLE(3),
    NO_USABLE_KEY(3),
    PUBLICATION_MISMATCH(3),
    ALREADY_RUNNING(3),
    NOT_RUNNING(3),
    NAME_IN_USE(3),
    POSITION_LOST(3),
    SCHEMA_CHANGED(3),
    PIPELINE_CHANGED(3),
    NEEDS_CONSENT(3),
    FILTER_FAILED(3),
    STATEMENT_LOGGED(3),
    UNLOGGED_CASCADE(3),
    SHARDED_TRUNCATE(3),
    UNREADABLE_VALUE(3),
    ROW_TOO_LARGE(3),
    UNREADABLE_LOG(3),
    UNREADABLE_STATE(3),
    TARGET_SHAPE(3),
    TARGET_NOT_EMPTY(3),
    TARGET_IS_SOURCE(3),
    TARGET_DIVERGED(3),
    TARGET_REJECTED(3),
    UNFIT_VALUE(3),
    BACKUP_DAMAGED(3),
    BACKUP_DIVERGED(3),
    BACKUP_NOT_EMPTY(3),
    NO_RESTORE_POINT(3),
    NOT_SETTLED(3),
    STILL_WRITING(3),
    CUT_OVER(3),
    FENCED(3),
    SERVER_ERROR(3),
    INTERNAL(3),

    LOGIN_FAILED(4),
    TARGET_EMPTIED(4),
    CONSTRAINT_LIFTED(4),
    UNREACHABLE(4);

    private final int exitCode;

    ErrorCode(int exitCode) {
        this.exitCode = exitCode;
    }

    public int exitCode() {
        return exitCode;
    }

    /** Returns whether starting again from the last checkpoint can help. */
    public boolean retryable() {
        return this == UNREACHABLE || this == TARGET_EMPTIED || this == CONSTRAINT_LIFTED;
    }
}
