package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.table.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tables that have only been renamed since some place in the log, and whose old names no table has today.
 *
 * @param byOldName as a plan would have each name
 * @param horizon contains the renames; null if the log has no use for one
 */
public record NewNames(
        Map<TableName, Trail> byOldName, @Nullable Position horizon) {
    public static final NewNames NONE = new NewNames(Map.of(), null);

    /** A table's name today, and {@linkplain FormerNames#inLog those that the log has} for it. */
    public record Trail(TableName today, List<TableName> inLog) {}
}
