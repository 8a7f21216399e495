package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares the two schemas by their own catalogs. What only the target has is no difference. */
record SchemaComparison(SourceAndTarget ends, Scope scope, List<Dangling> dangling) {
    List<SchemaDifference> differences() {
        if (scope.tables().isEmpty()) {
            return List.of();
        }
        List<SchemaDifference> found = new ArrayList<>(new ObjectComparison(ends, scope).differences(this::isBroken));
        Map<Long, List<Feature>> wanted = new HashMap<>(ends.features(scope));
        for (TablePlan table : scope.tables()) {
            wanted.computeIfPresent(
                    table.id(),
                    (id, features) -> features.stream()
                            .filter(feature -> !(feature instanceof Feature.ForeignKey)
                                    || !isBroken(table.name(), feature.columns()))
                            .toList());
        }
        found.addAll(ends.target().lacks(scope, wanted, ends.source().product()));
        found.addAll(new Counters(ends, scope).differences());
        return found;
    }

    /** Returns the statements that would let the source's account see all that is to be compared. */
    List<String> missingGrants() {
        return ends.source()
                .grantsToSeeObjects(scope.tables().stream().map(TablePlan::name).toList());
    }

    /** The target could not have a foreign key that its rows break, so those rows are reported in the key's place. */
    private boolean isBroken(TableName table, List<String> columns) {
        return dangling.stream()
                .anyMatch(rows -> rows.table().equals(table.toString())
                        && rows.columns().toString().equalsIgnoreCase(columns.toString()));
    }
}
