package io.penstock.model.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a logged statement, or several, did to the names of a table and its columns.
 *
 * @param table its name afterwards, as it is printed; {@link #GONE} if it was dropped
 * @param columns the new name of each that has one, by its old one; {@link #GONE} for one that was dropped
 */
public record Renaming(String table, Map<String, String> columns) {
    public static final String GONE = "";

    public Renaming {
        columns = Map.copyOf(columns);
    }

    public static Renaming none(Object table) {
        return new Renaming(table.toString(), Map.of());
    }

    public String nameOf(String column) {
        return columns.getOrDefault(column, column);
    }

    /** Returns this renaming and then the next, for a table that began with those columns. A statement may spell a column in any case. */
    public Renaming then(Renaming next, List<String> firstNames) {
        Map<String, String> changes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        changes.putAll(next.columns);
        Map<String, String> both = new HashMap<>();
        for (String first : firstNames) {
            String last = changes.getOrDefault(nameOf(first), nameOf(first));
            if (!last.equals(first)) {
                both.put(first, last);
            }
        }
        return new Renaming(next.table, both);
    }
}
