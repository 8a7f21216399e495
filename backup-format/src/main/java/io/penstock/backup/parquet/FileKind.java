package io.penstock.backup.parquet;

/** What a file's rows are. */
enum FileKind {
    ROWS,
    CHANGES,
    COMMITS
}
