package io.penstock.backup.manifest;

/**
 * A Parquet file of a window.
 *
 * @param table its label; empty for commits
 * @param first the number of its first change or commit in the window; zero for rows
 */
public record FileEntry(String path, Kind kind, String table, long first, long rows, int bytes, String sha256) {
    public enum Kind {
        ROWS,
        CHANGES,
        COMMITS
    }
}
