package io.penstock.model.mask;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The masks of a table's columns. Every table of a scope that has any mask has these, since its new columns are held back.
 *
 * @param key a fingerprint, from which the key cannot be worked out
 * @param columns by name, without those that are kept
 * @param awaited the names that the file has for its columns, whether there are such columns or not
 * @param formerNames by column, what the stored table called it when these masks were planned
 */
public record TableMasks(
        String key,
        Map<String, ColumnMask> columns,
        Set<String> awaited,
        MaskMemory memory,
        Map<String, String> formerNames)
        implements Serializable {
    public TableMasks {
        columns = Map.copyOf(columns);
        awaited = Set.copyOf(awaited);
        formerNames = Map.copyOf(formerNames);
    }

    /** Returns whether the file may mean this column. It goes by no engine's rules, since a needless yes costs only a copy. */
    public boolean mayName(String column) {
        return awaited.stream()
                .anyMatch(typed ->
                        typed.equals(column) || typed.replaceAll("[\"`]", "").equalsIgnoreCase(column));
    }

    /** Returns a digest of all that decides the masked values of these columns, or empty text if none of them is masked. */
    public String digestOf(List<String> delivered) {
        List<String> parts = new ArrayList<>();
        for (String name : delivered) {
            ColumnMask mask = columns.get(name);
            if (mask != null) {
                parts.addAll(List.of(key, name, mask.digest()));
            }
        }
        return parts.isEmpty() ? "" : Digest.hex(parts);
    }
}
