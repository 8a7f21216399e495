package io.penstock.sources.engine.common;

import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which rows count when a table is cut into chunks. Walking all keys bounds the work of each query, whatever the filter. But where an
 * index finds the few rows that match, only those count, and no other key is read. Any rising bounds divide a table exactly, so a wrong
 * choice costs only time.
 */
public final class FilteredCuts {
    private static final String EVERY_ROW = "true";
    /** The server's estimates can be far too low, and every cut may read all matching rows. */
    private static final int CUTS_PER_EXPECTED = 3;

    /** A row that is found through another index costs about so many of those that are walked. */
    private static final int MIN_SAVING = 4;

    /** One table's queries, in an engine's SQL. */
    public interface Queries {
        /** Returns the key that ends the next chunk of rows which meet the condition; null if they are too few. */
        @Nullable
        Row bound(String condition) throws SQLException;

        /** Returns how many chunks the planner expects of the rows that meet the condition; zero unless it finds them cheaply. */
        long cheapChunks(String condition) throws SQLException;
    }

    private @Nullable TablePlan table;
    private String wanted = EVERY_ROW;
    private long filteredCutsLeft;
    private String counted = EVERY_ROW;

    /** Returns whether to fetch so many rows through an index, rather than walk all of the table's keys. */
    public static boolean isSaving(long fetchedRows, long allRows) {
        return fetchedRows <= allRows / MIN_SAVING;
    }

    public @Nullable Row nextBound(TablePlan plan, String filter, Queries queries) throws SQLException {
        String condition = Filter.enclose(filter);
        if (!plan.equals(table) || !filter.equals(wanted)) {
            table = plan;
            wanted = filter;
            counted = EVERY_ROW;
            // Most tables are one chunk, and need no plan.
            Row walked = queries.bound(EVERY_ROW);
            filteredCutsLeft =
                    walked == null || filter.equals(EVERY_ROW) ? 0 : CUTS_PER_EXPECTED * queries.cheapChunks(condition);
            if (filteredCutsLeft == 0) {
                return walked;
            }
        }
        counted = filteredCutsLeft-- > 0 ? condition : EVERY_ROW;
        return queries.bound(counted);
    }

    /** Returns the condition that the table's last bound was found by. */
    public String counted(TablePlan plan) {
        return plan.equals(table) ? counted : EVERY_ROW;
    }
}
