package io.penstock.backup.parquet;

import io.penstock.model.row.Row;

/**
 * One row of a changes file.
 *
 * @param ordinal its place among all of its window's changes, from one
 * @param commit the number of its commit in the window
 * @param row an update's may be partial; a delete's has only the key, and a truncate's nothing
 */
public record StoredChange(long ordinal, long commit, Operation operation, Row row) {}
