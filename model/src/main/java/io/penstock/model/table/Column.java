package io.penstock.model.table;

import io.penstock.model.row.ValueKind;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source column.
 *
 * @param type in the source's own SQL
 * @param collation in the source's own SQL; null for the type's default
 * @param invisible left out of {@code SELECT *}, but delivered all the same
 * @param generation null unless the source computes the column from others
 */
public record Column(
        String name,
        ValueKind kind,
        String type,
        @Nullable String collation,
        PortableType portable,
        boolean nullable,
        boolean invisible,
        @Nullable Generation generation)
        implements Serializable {

    /** An expression in the source's SQL, and the places of the columns that it reads. */
    public record Generation(String sql, List<Integer> inputs) implements Serializable {}

    /** The same column, without NOT NULL. */
    public Column orNull() {
        return new Column(name, kind, type, collation, portable, true, invisible, generation);
    }
}
