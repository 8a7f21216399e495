package io.penstock.sinks.sql;

import org.jspecify.annotations.Nullable;

/**
 * Where one table's rows go.
 *
 * @param staging null unless the table has constraints that rows from different moments could break
 */
public record Destination(
        RowFitter fitter, Relation table, @Nullable Staging staging) {
    Relation forCopiedRows() {
        return staging == null ? table : staging.rows();
    }
}
