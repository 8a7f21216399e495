package io.penstock.model.table;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tables of one scope that links connect. Their rows are found together, so they are always copied together. */
public final class Family implements Serializable {
    private static final long serialVersionUID = 1L;

    private final List<TableName> tables;
    private final List<Link> links;
    private final String digest;

    /** Stored state names a table or a link by its place here, so their order is fixed, whatever the file's or a rename. */
    private Family(Collection<TableName> tables, Collection<Link> links, UnaryOperator<TableName> storedNames) {
        this.tables = tables.stream()
                .sorted(Comparator.comparing(table -> storedNames.apply(table).toString()))
                .toList();
        this.links = links.stream()
                .distinct()
                .sorted(Comparator.comparing(link -> link.digest(storedNames)))
                .toList();
        this.digest = Digest.hex(
                this.links.stream().map(link -> link.digest(storedNames)).toList());
    }

    /** Returns the family of each table that has one of these links. */
    public static Map<TableName, Family> byTable(List<Link> links) {
        Map<TableName, Set<TableName>> groups = new HashMap<>();
        for (Link link : links) {
            TableName from = link.kind().cascades() ? link.to() : link.from();
            Set<TableName> joined = new HashSet<>(groups.getOrDefault(from, Set.of(from)));
            joined.addAll(groups.getOrDefault(link.to(), Set.of(link.to())));
            joined.forEach(table -> groups.put(table, joined));
        }
        Map<TableName, Family> families = new HashMap<>();
        for (Set<TableName> group : new HashSet<>(groups.values())) {
            Family family = new Family(
                    group,
                    links.stream().filter(link -> group.contains(link.to())).toList(),
                    name -> name);
            group.forEach(table -> families.put(table, family));
        }
        return families;
    }

    /** Returns the family as ordered and digested by the {@linkplain TablePlan#storedName stored names} of its tables. */
    public Family storedAs(UnaryOperator<TableName> storedNames) {
        return new Family(tables, links, storedNames);
    }

    public List<TableName> tables() {
        return tables;
    }

    /** Returns the links that bring rows. */
    public List<Link> links() {
        return links.stream().filter(link -> link.kind().brings()).toList();
    }

    /** Returns also the links by which cascades are followed. */
    public List<Link> allLinks() {
        return links;
    }

    /** Returns the links that bring the table's rows. */
    public List<Link> into(TableName table) {
        return links().stream().filter(link -> link.to().equals(table)).toList();
    }

    public List<Link> outOf(TableName table) {
        return links().stream().filter(link -> link.from().equals(table)).toList();
    }

    /** Returns whether links of its own kind lead from its end back to its start. */
    public boolean isOnCycle(Link link) {
        Set<TableName> reached = new HashSet<>(Set.of(link.to()));
        for (Deque<TableName> left = new ArrayDeque<>(reached); !left.isEmpty(); ) {
            TableName table = left.remove();
            links.stream()
                    .filter(next -> next.from().equals(table) && next.kind() == link.kind() && reached.add(next.to()))
                    .forEach(next -> left.add(next.to()));
        }
        return reached.contains(link.from());
    }

    /** Returns whether the linker knows each parent of the cascade's known rows. */
    public boolean isWatched(Link cascade) {
        return links.stream().anyMatch(link -> link.kind() == Link.Kind.WATCHES && link.isReverseOf(cascade));
    }

    /** Returns whether it only serves to follow cascades, so that each table's rows are those that its filter passes. */
    public boolean isForCascades() {
        return links().isEmpty();
    }

    /** The digest is stored, and changes with any of the links. */
    public String digest() {
        return digest;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Family that && digest.equals(that.digest);
    }

    @Override
    public int hashCode() {
        return digest.hashCode();
    }
}
