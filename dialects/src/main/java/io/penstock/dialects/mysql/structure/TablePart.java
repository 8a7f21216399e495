package io.penstock.dialects.mysql.structure;

import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a table's CREATE statement that is no index, default or constraint.
 *
 * @param name its column's; empty if it is of the whole table
 * @param sql as the source prints it
 * @param ofMariaDb whether the source is one
 */
public record TablePart(Kind kind, String name, String sql, List<String> columns, boolean ofMariaDb)
        implements Feature {
    public enum Kind {
        /** The collation that a new column gets. */
        COLLATION("default collation"),
        COMMENT("comment"),
        /** The options that decide how the table's rows are stored and counted. */
        OPTIONS("option list"),
        COLUMN_COMMENT("comment"),
        GENERATION("expression"),
        PARTITIONING("partitioning"),
        /** The partitioning's SQL, for a table that the target has partitioned already: it gives a place for every row. */
        PARTITIONS("partition list");

        private final String noun;

        Kind(String noun) {
            this.noun = noun;
        }
    }

    @Override
    public String label() {
        return "the " + noun() + (name.isEmpty() ? "" : " for " + name);
    }

    @Override
    public String noun() {
        return kind.noun;
    }

    @Override
    public @Nullable String computes() {
        return kind == Kind.GENERATION ? name : null;
    }

    @Override
    public boolean testsValues() {
        return kind == Kind.PARTITIONING;
    }

    @Override
    public String definition() {
        return sql;
    }

    @Override
    public Blueprint.Level level() {
        return kind == Kind.PARTITIONS ? Blueprint.Level.KEYS : Blueprint.Level.FULL;
    }

    @Override
    public boolean isIncidental() {
        return kind != Kind.GENERATION && kind != Kind.PARTITIONING;
    }
}
