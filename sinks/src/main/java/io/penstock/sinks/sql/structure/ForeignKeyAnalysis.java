package io.penstock.sinks.sql.structure;

import static java.util.stream.Collectors.joining;

import io.penstock.model.structure.Feature;
import io.penstock.model.structure.MaskedFeatures;
import io.penstock.model.structure.ReferenceProof;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sinks.sql.database.FeatureSql;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the filters and links of a child and its parent say of their foreign key. If it is neither flawed nor proven, only the rows can tell. */
record ForeignKeyAnalysis(TablePlan child, Feature.ForeignKey key, TablePlan parent) {
    /** Returns why the foreign key cannot be counted on, whatever the rows are today. */
    @Nullable
    String flaw() {
        String excluded = BuildPlanner.firstExcluded(parent, key.parentColumns());
        Optional<String> masked = MaskedFeatures.flaw(child, key, parent);
        if (excluded != null) {
            return "the column %s of %s is not delivered".formatted(excluded, parent.name());
        } else if (masked.isPresent()) {
            return masked.get();
        } else if (child.tracking() == Tracking.COPY_ONLY || parent.tracking() == Tracking.COPY_ONLY) {
            return "%s is copied once and not kept current".formatted((parent.copyOnly() ? parent : child).name());
        } else if (child.isChosenByLinks() || parent.isChosenByLinks()) {
            return isProven()
                    ? null
                    : "no link keeps the rows of %s that %s refers to in the scope, as `referenced-by` would"
                            .formatted(parent.name(), child.name());
        }
        return parent.filter() != null && child.filter() == null
                ? "%s is filtered and %s is not".formatted(parent.name(), child.name())
                : null;
    }

    boolean isProven() {
        return new ReferenceProof(child, key, parent).holds();
    }

    /** Returns a query that gives a row if the target has a child without its parent. */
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
}
