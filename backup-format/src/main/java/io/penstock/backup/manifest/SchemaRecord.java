package io.penstock.backup.manifest;

/**
 * Says from where in the log a table has the columns that the manifest gives it.
 *
 * @param table its label
 * @param anchor a position
 */
public record SchemaRecord(String table, Cause cause, String anchor) {
    public enum Cause {
        /** The window's first change to the table. */
        FIRST_TOUCH,
        DDL
    }
}
