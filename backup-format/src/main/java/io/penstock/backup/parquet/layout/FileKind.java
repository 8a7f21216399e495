package io.penstock.backup.parquet.layout;

/** What a file's rows are. */
public enum FileKind {
    ROWS,
    CHANGES,
    COMMITS
}
