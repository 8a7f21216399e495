package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.Counter;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.List;

/** Finds the objects and counters that the source has and the target lacks. */
record SchemaComparison(SourceAndTarget ends, Scope scope, List<Dangling> dangling) {
    List<SchemaDifference> differences() {
        List<SchemaDifference> found = new ArrayList<>(new ObjectComparison(ends, scope)
                .differences((table, columns) -> dangling.stream()
                        .anyMatch(rows -> rows.table().equals(table.toString())
                                && rows.columns().equals(columns))));
        for (TablePlan table : scope.tables()) {
            List<Counter.Use> there =
                    ends.target().plain().counters(ends.target().nameOf(table.name(), table));
            ends.source().counters(table.name()).stream()
                    .map(Counter.Use::column)
                    .distinct()
                    .filter(table.output().columnNames()::contains)
                    .filter(column ->
                            there.stream().noneMatch(use -> use.column().equalsIgnoreCase(column)))
                    .forEach(column -> found.add(new SchemaDifference(
                            "%s.%s has no sequence or AUTO_INCREMENT on the target.".formatted(table.name(), column),
                            null)));
        }
        return found;
    }
}
