package io.penstock.model.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;

/** Words the failure of a table whose rows the log no longer accounts for. */
public final class SchemaChange {
    private SchemaChange() {}

    /** The evidence follows the word "because". */
    public static PenstockException refusal(Object table, String evidence) {
        return new PenstockException(
                        ErrorCode.SCHEMA_CHANGED,
                        "Cannot go on with %s: %s. %s".formatted(table, evidence, remedy(table)))
                .outdating(table, evidence);
    }

    /** Returns the remedy for a job that does not copy the table again by itself. */
    public static String remedy(Object table) {
        return "Copy it again: a pipeline does that with `penstock run FILE --recopy %s`, and any other job by starting without its state."
                .formatted(Shell.word(table));
    }
}
