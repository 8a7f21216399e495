package io.penstock.model.table;

import java.util.List;
import java.util.Map;

/**
 * The part of a {@link TablePlan} that can change while the log is read.
 *
 * @param columns all of the source's, in its order
 * @param delivered the names of those that are delivered
 * @param typeDefinitions by column name
 * @param origins not stored with the rest, since a checkpoint has them in its definitions
 * @param history likewise in the definitions
 */
public record TableShape(
        List<Column> columns,
        List<String> delivered,
        Map<String, List<TypeDefinition>> typeDefinitions,
        Origins origins,
        ColumnHistory history) {
    public TableShape(List<Column> columns, List<String> delivered, Map<String, List<TypeDefinition>> typeDefinitions) {
        this(columns, delivered, typeDefinitions, Origins.UNKNOWN, ColumnHistory.NONE);
    }

    public TableShape {
        columns = List.copyOf(columns);
        delivered = List.copyOf(delivered);
        typeDefinitions = Map.copyOf(typeDefinitions);
    }
}
