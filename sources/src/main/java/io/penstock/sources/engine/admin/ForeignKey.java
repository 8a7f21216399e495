package io.penstock.sources.engine.admin;

import io.penstock.model.table.TableName;
import java.util.List;

/**
 * A foreign key at the source.
 *
 * @param nullable whether any of the child's columns is
 * @param validated whether the source enforces it, and has checked it against the rows that were there before it
 */
public record ForeignKey(
        String name,
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> parentColumns,
        boolean nullable,
        boolean validated,
        Action onDelete,
        Action onUpdate) {
    /** What a change of the parent does to its children. */
    public enum Action {
        NONE,
        CASCADE,
        SET_NULL,
        SET_DEFAULT
    }

    /** Describes the key, as in {@code items (order_id) to orders}. */
    public String describe() {
        return "%s (%s) to %s".formatted(child, String.join(", ", columns), parent);
    }
}
