package io.penstock.model.table;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Something that a column's type or collation rests on, and that a target of the same engine may lack.
 *
 * @param schema where it lives, unquoted
 * @param name in the source's own SQL
 * @param createSql null if it cannot be described
 */
public record TypeDefinition(
        Kind kind, String schema, String name, @Nullable String createSql) implements Serializable {
    public enum Kind {
        TYPE,
        COLLATION,
        EXTENSION
    }
}
