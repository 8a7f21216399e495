package io.penstock.model.table;

import java.util.List;
import java.util.Map;

/**
 * The part of a {@link TablePlan} that can change while the log is read.
 *
 * @param columns all of the source's, in its order
 * @param delivered the names of those that are delivered
 * @param typeDefinitions by column name
 */
public record TableShape(
        List<Column> columns, List<String> delivered, Map<String, List<TypeDefinition>> typeDefinitions) {
    public TableShape {
        columns = List.copyOf(columns);
        delivered = List.copyOf(delivered);
        typeDefinitions = Map.copyOf(typeDefinitions);
    }
}
