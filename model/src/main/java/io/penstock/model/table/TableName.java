package io.penstock.model.table;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A table's exact name, unquoted.
 *
 * @param schema empty where an engine's schemas are databases, and the table is in the one that the URL names
 */
public record TableName(String schema, String name) implements Serializable {
    /** SQL's usual name for the default schema, which stands for it between engines. */
    public static final String PUBLIC = "public";

    private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");
    private static final Pattern PART = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|\\w+");

    /** Reverses {@link #toString}. */
    public static TableName parse(String text) {
        List<String> parts = PART.matcher(text)
                .results()
                .map(part ->
                        part.group(1) == null ? part.group() : part.group(1).replace("\"\"", "\""))
                .toList();
        return new TableName(parts.size() > 1 ? parts.get(0) : "", parts.get(parts.size() - 1));
    }

    /** Stands for the table in keys and state, whatever its place in the pipeline file. */
    public long id() {
        return Digest.of(List.of(schema, name));
    }

    public boolean isInDefaultSchema() {
        return schema.isEmpty();
    }

    /** Returns the name, with the default schema spelled out. */
    public TableName qualified(String defaultSchema) {
        return isInDefaultSchema() ? new TableName(defaultSchema, name) : this;
    }

    /** Reverses {@link #qualified}. */
    public TableName relativeTo(String defaultSchema) {
        return schema.equals(defaultSchema) ? new TableName("", name) : this;
    }

    /** The text is for people; SQL is built with the dialect's own quoting. */
    @Override
    public String toString() {
        return isInDefaultSchema() ? display(name) : display(schema) + "." + display(name);
    }

    private static String display(String part) {
        return PLAIN.matcher(part).matches() ? part : '"' + part.replace("\"", "\"\"") + '"';
    }
}
