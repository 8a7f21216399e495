package io.penstock.dialects.plain;

import io.penstock.model.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key.
 *
 * @param only a condition on the child's rows, in its own database's SQL, if only some partitions have the key
 */
public record Reference(
        String name,
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> parentColumns,
        @Nullable String only) {
    public Reference(String name, TableName child, List<String> columns, TableName parent, List<String> parentColumns) {
        this(name, child, columns, parent, parentColumns, null);
    }
}
