package io.penstock.sources.state;

import io.penstock.model.position.Position;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has been copied beside the log.
 *
 * @param after the last key of the last whole chunk; null before the first, and after the last
 * @param horizon contains every transaction that those chunks saw
 */
public record CopyCursor(@Nullable Row after, boolean finished, String horizon) {
    /**
     * Returns the cursor of a copy that begins at that position. A linked table has no chunks: the linker holds its scope back until
     * it has found the rows.
     */
    public static CopyCursor first(TablePlan table, Position position) {
        return new CopyCursor(null, table.isLinked(), position.text());
    }
}
