package io.penstock.dialects.plain;

import io.penstock.model.filter.Filter;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is read of a table.
 *
 * @param key places in the columns
 * @param filter in the database's own SQL
 * @param linkedIn the scope whose links choose the rows, in place of a filter
 */
public record PlainTable(
        TableName name,
        List<Column> columns,
        List<Integer> key,
        @Nullable String filter,
        @Nullable Scope linkedIn) {
    /** Reads every row. */
    public PlainTable(TableName name, List<Column> columns, List<Integer> key) {
        this(name, columns, key, null, null);
    }

    /** Returns the delivered columns of the rows that are in the scope. */
    public static PlainTable ofSource(Scope scope, TablePlan plan) {
        Filter filter = plan.filter();
        boolean byFilter = !plan.isChosenByLinks();
        return new PlainTable(
                plan.name(),
                plan.output().columns(),
                plan.output().key(),
                byFilter && filter != null ? filter.sql() : null,
                byFilter ? null : scope);
    }

    /** Keeps only the columns at those places, and then the others of the new key. Both are places in these columns. */
    public PlainTable narrowed(List<Integer> places, List<Integer> newKey) {
        List<Integer> kept =
                Stream.concat(places.stream(), newKey.stream()).distinct().toList();
        return new PlainTable(
                name,
                kept.stream().map(columns::get).toList(),
                newKey.stream().map(kept::indexOf).toList(),
                filter,
                linkedIn);
    }

    /** Returns the table with every row. */
    public PlainTable whole() {
        return new PlainTable(name, columns, key);
    }
}
