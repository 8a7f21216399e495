package io.penstock.model.table;

/** How a table's rows are told apart in the log. */
public enum Tracking {
    /** By a key that the source keeps unique and not null. */
    UNIQUE_KEY,
    /** By columns that the pipeline file names. Nothing at the source keeps those unique, so Penstock watches them. */
    NAMED_KEY,
    /** Not at all: the table is copied once, and may have no key. */
    COPY_ONLY,
    /** It has no key, and is read in one snapshot with all the others of its scope. */
    ONCE_WITHOUT_KEY
}
