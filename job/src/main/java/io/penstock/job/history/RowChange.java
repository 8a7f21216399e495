package io.penstock.job.history;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one commit did to one row. Values are the source's text, and each map has the columns in the table's order.
 *
 * @param commit its window and its number there, as in 12.345
 * @param position the source's, just after the commit
 * @param before null if the backup did not have the row
 * @param after null if the row is gone
 */
public record RowChange(
        String time,
        String commit,
        String position,
        String table,
        String op,
        Map<String, @Nullable String> key,
        @Nullable Map<String, @Nullable String> before,
        @Nullable Map<String, @Nullable String> after) {}
