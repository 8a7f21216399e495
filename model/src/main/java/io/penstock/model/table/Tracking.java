package io.penstock.model.table;

/** How a table's rows are told apart in the log. */
public enum Tracking {
    /** Rows are told apart by a key that the source keeps unique and not null. */
    UNIQUE_KEY,
    /** Rows are told apart by columns that the pipeline file names. Nothing at the source keeps those unique, so Penstock watches them. */
    NAMED_KEY,
    /** Rows are not told apart: the table is copied once, and may have no key. */
    COPY_ONLY,
    /** The table has no key, and is read in one snapshot with all the others of its scope. */
    ONCE_WITHOUT_KEY
}
