package io.penstock.backup.parquet;

/** What a stored change does. */
public enum Operation {
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE
}
