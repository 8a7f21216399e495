package io.penstock.model.structure;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * An object of the source's database that a {@link Feature} cannot do without. Names are in the source's own SQL.
 *
 * @param kind such as "function"
 * @param extension the one that brings it, if any
 * @param createSql null if it is not ours to create
 */
public record Need(
        String kind,
        String name,
        String schema,
        @Nullable String extension,
        @Nullable String createSql) implements Serializable {
    /** Returns the id of the feature which meets this need, if a blueprint has one. */
    public String id() {
        return kind + " " + name;
    }
}
