package io.penstock.model.table;

import io.penstock.model.codec.Digest;
import io.penstock.model.row.ValueKind;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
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

    /** Returns a digest of the type and the collation, which is stored. */
    public String typeDigest() {
        return Digest.hex(List.of(type, Objects.toString(collation, ""))).substring(0, 8);
    }

    /** Returns whether the other's type has room for every value of this one, with the same text and in the same order. */
    public boolean widensTo(Column other) {
        return isWidenable()
                && kind == other.kind
                && Objects.equals(collation, other.collation)
                && portable.scale() == other.portable.scale()
                && other.portable.holds(portable);
    }

    /** Returns whether types of its family can differ in size without a change to any value's text. */
    public boolean isWidenable() {
        return switch (portable.family()) {
            case TEXT, BYTES, INTEGER, DECIMAL -> true;
            case BOOLEAN, FLOAT, DOUBLE, BITS, DATE, TIMESTAMP, INSTANT, TIME_OF_DAY, DURATION, JSON, UUID -> false;
        };
    }

    /** Returns the same column, without NOT NULL. */
    public Column orNull() {
        return new Column(name, kind, type, collation, portable, true, invisible, generation);
    }
}
