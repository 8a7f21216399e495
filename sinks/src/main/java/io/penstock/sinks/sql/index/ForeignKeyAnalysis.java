package io.penstock.sinks.sql.index;

import static java.util.stream.Collectors.joining;

import io.penstock.model.filter.Filter;
import io.penstock.model.row.ValueKind;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.FeatureSql;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the filters of a child and its parent say of their foreign key. If it is neither flawed nor proven, only the rows can tell. */
record ForeignKeyAnalysis(TablePlan child, Feature.ForeignKey key, TablePlan parent) {
    /** Why it cannot be counted on, whatever the rows are today. */
    @Nullable
    String flaw() {
        String excluded = BuildPlanner.firstExcluded(parent, key.parentColumns());
        if (excluded != null) {
            return "the column %s of %s is not delivered".formatted(excluded, parent.name());
        } else if (child.copyOnly() || parent.copyOnly()) {
            return "%s is copied once and not kept current".formatted((parent.copyOnly() ? parent : child).name());
        }
        return parent.filter() != null && child.filter() == null
                ? "%s is filtered and %s is not".formatted(parent.name(), child.name())
                : null;
    }

    /** The parent is whole, or has the child's very filter on columns that the key makes equal. */
    boolean isProven() {
        Filter ofParent = parent.filter();
        Filter ofChild = child.filter();
        return ofParent == null
                || (ofChild != null
                        && ofChild.sql().equals(ofParent.sql())
                        && parent.source().columnsAt(ofParent.inputs()).stream().allMatch(this::isShared));
    }

    /** A query that gives a row if the target has a child without its parent. */
    String orphans(FeatureSql sql) {
        List<String> columns = key.columns().stream()
                .map(column -> "child." + sql.quote(column))
                .toList();
        return "SELECT 1 FROM %s AS child WHERE %s AND NOT EXISTS (SELECT 1 FROM %s AS parent WHERE %s)"
                .formatted(
                        sql.quote(sql.nameOf(child)),
                        columns.stream().map(column -> column + " IS NOT NULL").collect(joining(" AND ")),
                        sql.quote(sql.nameOf(parent)),
                        IntStream.range(0, columns.size())
                                .mapToObj(index -> "parent.%s = %s"
                                        .formatted(sql.quote(key.parentColumns().get(index)), columns.get(index)))
                                .collect(joining(" AND ")));
    }

    /** Under a collation, values that are equal can still differ to a filter. */
    private boolean isShared(Column column) {
        int index = key.parentColumns().indexOf(column.name());
        return index >= 0 && key.columns().get(index).equals(column.name()) && column.kind() != ValueKind.OTHER;
    }
}
