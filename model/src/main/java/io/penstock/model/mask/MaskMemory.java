package io.penstock.model.mask;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * What a pipeline file meant for a table's columns. It is stored with the table, so that DDL cannot take a mask away.
 *
 * @param table its name when it was planned
 * @param typed the names in the file that have meant one of its columns, which may be gone since
 * @param named by column, the name under which the file masks, keeps or leaves out that column
 * @param hidden by column, the kind of its mask. One that is not named has it from a foreign key, a link or its expression
 */
public record MaskMemory(String table, Set<String> typed, Map<String, String> named, Map<String, Mask.Kind> hidden)
        implements Serializable {
    public MaskMemory {
        typed = Set.copyOf(typed);
        named = Map.copyOf(named);
        hidden = Map.copyOf(hidden);
    }

    /** The function gives each column's new name. */
    public MaskMemory renaming(UnaryOperator<String> names) {
        return new MaskMemory(table, typed, renaming(named, names), renaming(hidden, names));
    }

    private static <T> Map<String, T> renaming(Map<String, T> byColumn, UnaryOperator<String> names) {
        Map<String, T> renamed = new TreeMap<>();
        new TreeMap<>(byColumn).forEach((column, value) -> renamed.put(names.apply(column), value));
        return renamed;
    }
}
