package io.penstock.model.structure;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a Postgres table that only CREATE TABLE or ADD COLUMN can give it.
 *
 * @param generated the column that it generates; null for the table's partitioning
 * @param sql as it follows the column's type, or the table's columns
 */
public record TableClause(@Nullable String generated, List<String> columns, String sql, List<Need> needs)
        implements Feature {
    /** The id of a table's partitioning. */
    public static final String PARTITIONING = "the partitioning";

    @Override
    public String label() {
        return generated == null ? PARTITIONING : "the expression for " + generated;
    }

    @Override
    public String noun() {
        return generated == null ? "partition key" : "generated column";
    }

    @Override
    public @Nullable String computes() {
        return generated;
    }

    @Override
    public boolean testsValues() {
        return generated == null;
    }

    @Override
    public String definition() {
        return sql;
    }
}
