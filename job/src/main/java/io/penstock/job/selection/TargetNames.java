package io.penstock.job.selection;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.Spelling;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What can be said of {@code rename} and {@code schemas} without asking the target. */
public final class TargetNames {
    private TargetNames() {}

    /** Returns a sentence for each table that would get the name of an earlier one. */
    public static Map<TableName, String> clashes(List<TablePlan> tables) {
        Map<TableName, TablePlan> byTargetName = new HashMap<>();
        Map<TableName, String> clashes = new LinkedHashMap<>();
        for (TablePlan table : tables) {
            TablePlan other = byTargetName.putIfAbsent(table.targetName().qualified(TableName.PUBLIC), table);
            if (other != null && (table.isRenamedOnTarget() || other.isRenamedOnTarget())) {
                clashes.put(
                        table.name(),
                        "Cannot write both %s and %s to the target's table %s. Give one of them another name there."
                                .formatted(other.name(), table.name(), table.targetName()));
            }
        }
        return clashes;
    }

    /** Returns the schemas of the tables, and of their columns' types. */
    public static Set<String> schemasOf(List<TablePlan> tables) {
        Set<String> schemas = new HashSet<>();
        tables.forEach(table -> schemas.addAll(table.schemasUsed()));
        return schemas;
    }

    /** A mistyped schema would have its tables written under their own names. */
    public static void requireSchemas(
            Set<String> typed, List<TablePlan> tables, SourceAdmin source, Findings findings) {
        Set<String> present = schemasOf(tables);
        if (present.containsAll(typed)) {
            return;
        }
        source.tables().forEach(table -> present.add(table.schema()));
        if (present.remove("")) {
            present.addAll(List.of(source.naming().defaultSchemas().get(0), TableName.PUBLIC));
        }
        typed.stream()
                .filter(schema -> !present.contains(schema))
                .forEach(schema -> findings.problem(
                        ErrorCode.UNKNOWN_TABLE,
                        "Cannot rename the schema %s: the source has no table in it.%s Correct it under `schemas`, or take it out."
                                .formatted(schema, Spelling.suggest(schema, List.copyOf(present)))));
    }
}
