package io.penstock.model.table;

import io.penstock.model.Digest;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;

/** A table's exact name, unquoted. */
public record TableName(String schema, String name) implements Serializable {
    private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");

    /** Stands for the table in keys and state, whatever its place in the pipeline file. */
    public long id() {
        return Digest.of(List.of(schema, name));
    }

    /** For people; SQL is built with the dialect's own quoting. */
    @Override
    public String toString() {
        return display(schema) + "." + display(name);
    }

    private static String display(String part) {
        return PLAIN.matcher(part).matches() ? part : '"' + part.replace("\"", "\"\"") + '"';
    }
}
