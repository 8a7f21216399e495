package io.penstock.model.table;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user wants otherwise of a table on the target than it is at the source.
 *
 * @param schema the table's own, whatever {@code schemas} says; null if its {@code rename} gives none
 * @param name null if it keeps its name
 * @param schemas the target's name for each of the source's schemas that has another there
 * @param types by column, in the target's SQL, for a table that is created
 * @param timeZone that in which the application means its plain timestamps, if a URL names another than UTC
 */
public record OnTarget(
        @Nullable String schema,
        @Nullable String name,
        Map<String, String> schemas,
        Map<String, String> types,
        @Nullable String timeZone)
        implements Serializable {
    public static final OnTarget AS_AT_SOURCE = new OnTarget(null, null, Map.of(), Map.of());

    public OnTarget {
        schemas = Map.copyOf(schemas);
        types = Map.copyOf(types);
    }

    public OnTarget(
            @Nullable String schema, @Nullable String name, Map<String, String> schemas, Map<String, String> types) {
        this(schema, name, schemas, types, null);
    }

    /** Returns the target's name for the table that this is asked of. A default schema is still to be spelled as the target's engine does. */
    public TableName nameOf(TableName atSource) {
        return new TableName(
                schema != null ? schema : schemaOf(atSource.schema()), name != null ? name : atSource.name());
    }

    /** Returns where the types, sequences and other objects of one of the source's schemas go. */
    public String schemaOf(String atSource) {
        return schemas.getOrDefault(atSource, atSource);
    }
}
