package io.penstock.dialects.plain;

import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is read of a table.
 *
 * @param key places in the columns
 * @param filter in the database's own SQL
 */
public record PlainTable(
        TableName name,
        List<Column> columns,
        List<Integer> key,
        @Nullable String filter) {
    public static PlainTable ofSource(TablePlan plan) {
        Filter filter = plan.filter();
        return new PlainTable(
                plan.name(), plan.output().columns(), plan.output().key(), filter == null ? null : filter.sql());
    }
}
