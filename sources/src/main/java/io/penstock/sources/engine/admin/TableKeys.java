package io.penstock.sources.engine.admin;

import java.util.Collection;
import java.util.List;
import java.util.Set;

/** A table's own foreign keys, and those of its indexes that find rows by the values of plain columns. */
public record TableKeys(List<ForeignKey> foreignKeys, List<Index> indexes) {
    public static final TableKeys NONE = new TableKeys(List.of(), List.of());

    /**
     * An index of all rows.
     *
     * @param columns up to its first expression
     * @param unique whether those are unique at every moment, as each column's own type and collation compare
     * @param nullable whether any of them is
     */
    public record Index(List<String> columns, boolean unique, boolean nullable) {}

    /** Returns whether the source keeps some columns unique and not NULL. */
    public boolean hasKey() {
        return indexes.stream().anyMatch(index -> index.unique() && !index.nullable());
    }

    /** Returns whether no two rows have the same values in these columns, but for NULL. */
    public boolean isUnique(Collection<String> columns) {
        return indexes.stream().anyMatch(index -> index.unique() && columns.containsAll(index.columns()));
    }

    /** Returns whether an index begins with all of these columns, or has no others. */
    public boolean isIndexed(Collection<String> columns) {
        int count = Set.copyOf(columns).size();
        return indexes.stream()
                .map(Index::columns)
                .anyMatch(indexed -> columns.containsAll(indexed.subList(0, Math.min(count, indexed.size()))));
    }
}
