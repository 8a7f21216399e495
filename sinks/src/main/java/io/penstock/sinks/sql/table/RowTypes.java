package io.penstock.sinks.sql.table;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** On Postgres, a column can have a table's row as its type. */
public final class RowTypes {
    private RowTypes() {}

    /** Puts each table after those whose rows its columns hold. */
    public static List<TablePlan> providersFirst(List<TablePlan> tables) {
        Set<TableName> names = tables.stream().map(TablePlan::name).collect(Collectors.toSet());
        // A table's types include all of those that its providers have, so it counts more tables than any of them.
        return tables.stream()
                .sorted(Comparator.comparingLong(table -> table.shape().typeDefinitions().values().stream()
                        .flatMap(List::stream)
                        .map(definition -> TableName.parse(definition.name()))
                        .distinct()
                        .filter(names::contains)
                        .count()))
                .toList();
    }
}
