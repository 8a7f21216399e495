package io.penstock.dialects.mysql.structure;

import io.penstock.model.structure.Feature;
import java.util.List;

/**
 * The collation that a database gives its new tables, and its routines' parameters.
 *
 * @param database empty for the URL's
 */
public record DatabaseCollation(String database, String collation) implements Feature {
    @Override
    public String label() {
        return "the default collation of the database" + (database.isEmpty() ? "" : " " + database);
    }

    @Override
    public List<String> columns() {
        return List.of();
    }

    @Override
    public String noun() {
        return "default collation";
    }

    @Override
    public String definition() {
        return collation;
    }

    @Override
    public boolean isIncidental() {
        return true;
    }
}
