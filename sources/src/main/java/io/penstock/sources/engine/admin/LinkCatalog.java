package io.penstock.sources.engine.admin;

import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What a source says of the ways in which its tables can be linked. */
public interface LinkCatalog {
    /** A table that is gone, or whose definition the account may not read, has none. */
    Map<TableName, TableKeys> keys(Collection<TableName> tables);

    /** Returns the cascades that can change what the plans deliver or test. */
    default List<UnloggedCascade> unloggedCascades(List<TablePlan> tables) {
        return List.of();
    }

    /** Returns whether what was typed, read as the source's SQL reads it, names the column. */
    boolean means(String typed, String column);

    /** Returns how the source compares two columns, and refuses those that it cannot compare. */
    Link.Pair pair(Column from, Column to);

    /** Plans a further filter of the table, which is refused as its own would be. */
    Filter filter(TablePlan table, String sql);

    /** Refuses a link whose rows the source cannot give. */
    default void check(Link link, TablePlan from, TablePlan to) {}

    /** Returns the statement that creates an index on these columns. */
    String createIndex(TableName table, List<Column> columns);
}
