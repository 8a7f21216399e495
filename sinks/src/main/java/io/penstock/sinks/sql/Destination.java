package io.penstock.sinks.sql;

import org.jspecify.annotations.Nullable;

/**
 * Where one table's rows go.
 *
 * @param constrained whether rows from different moments could break one of its constraints
 * @param staging null unless it is constrained, is about to be, or has just been copied again
 */
public record Destination(
        RowFitter fitter,
        Relation table,
        boolean constrained,
        @Nullable Staging staging) {
    Relation forCopiedRows() {
        return staging == null ? table : staging.rows();
    }
}
