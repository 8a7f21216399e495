package io.penstock.job.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.table.Link;
import io.penstock.model.table.Relations;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.ForeignKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which tables {@code related: true} takes in, and which foreign keys it makes links of. It goes by names alone. */
public final class Reach {
    private final Map<TableName, TableRequest> entries;
    private final KeyGraph keys;
    private final Function<String, Optional<TableName>> names;
    private final Set<TableName> unlinkable;
    /** The tables that have a filter, or follow one that is here. */
    private final Set<TableName> filtered;

    private final Map<TableName, List<ForeignKey>> followed = new LinkedHashMap<>();
    private final Set<TableName> delivered;

    /**
     * Works out the reach among the tables that are not skipped.
     *
     * @param names finds the table that a link names
     * @param unlinkable those that are delivered, but for want of a key get no links
     */
    public Reach(
            Map<TableName, TableRequest> entries,
            KeyGraph keys,
            Function<String, Optional<TableName>> names,
            Set<TableName> unlinkable) {
        this.entries = entries;
        this.keys = keys;
        this.names = names;
        this.unlinkable = unlinkable;
        this.filtered = followersOfFilters(this::keysToOthers);
        entries.keySet().stream()
                .filter(table -> derivesFollows(table) && filtered.contains(table))
                .forEach(this::chooseKeys);
        groundCycles();
        this.delivered = closure(
                entries.keySet().stream().filter(this::isTakenAnyway),
                table -> references(table).map(ForeignKey::parent));
    }

    public boolean takes(TableName table) {
        return delivered.contains(table);
    }

    /** Returns the links that the foreign keys give, also those that add nothing. */
    List<Join> joins() {
        return Stream.concat(
                        followed.values().stream().flatMap(List::stream).map(key -> Join.down(Link.Kind.FOLLOWS, key)),
                        delivered.stream().flatMap(this::references).map(key -> Join.up(Link.Kind.REFERENCED_BY, key)))
                .distinct()
                .toList();
    }

    private boolean isTakenAnyway(TableName table) {
        Relations relations = entry(table).relations();
        return !relations.related()
                || filtered.contains(table)
                || !relations.links().isEmpty();
    }

    /** Returns the table's keys that make a related one referenced. */
    private Stream<ForeignKey> references(TableName table) {
        return linkableKeys(table).filter(key -> entry(key.parent()).relations().related());
    }

    private Stream<ForeignKey> linkableKeys(TableName table) {
        return unlinkable.contains(table)
                ? Stream.empty()
                : keys.from(table).stream()
                        .filter(key -> entries.containsKey(key.parent()) && !unlinkable.contains(key.parent()));
    }

    private List<ForeignKey> keysToOthers(TableName table) {
        return linkableKeys(table).filter(key -> !key.parent().equals(table)).toList();
    }

    private boolean derivesFollows(TableName table) {
        TableRequest entry = entry(table);
        return entry.relations().related()
                && entry.where() == null
                && !entry.relations().has(Link.Kind.FOLLOWS);
    }

    private void chooseKeys(TableName table) {
        List<ForeignKey> all = keysInto(filtered, table);
        List<ForeignKey> required = all.stream().filter(key -> !key.nullable()).toList();
        followed.put(table, required.isEmpty() ? all : required);
    }

    /** Tables whose NOT NULL keys lead only to one another would get no rows, so one of them takes the nullable keys that lead out. */
    private void groundCycles() {
        while (true) {
            Set<TableName> grounded = followersOfFilters(this::chosenKeys);
            Optional<TableName> next = followed.keySet().stream()
                    .filter(table -> !grounded.contains(table)
                            && !keysInto(grounded, table).isEmpty())
                    .min(Comparator.comparing((TableName table) -> !isOnCycle(table))
                            .thenComparing(TableName::toString));
            if (next.isEmpty()) {
                return;
            }
            followed.put(next.get(), keysInto(grounded, next.get()));
        }
    }

    private boolean isOnCycle(TableName table) {
        return closure(leaders(table, this::chosenKeys), next -> leaders(next, this::chosenKeys))
                .contains(table);
    }

    private List<ForeignKey> chosenKeys(TableName table) {
        return followed.getOrDefault(table, List.of());
    }

    private List<ForeignKey> keysInto(Set<TableName> parents, TableName table) {
        return keysToOthers(table).stream()
                .filter(key -> parents.contains(key.parent()))
                .toList();
    }

    /** Returns the tables with a filter and those that follow them, if the related ones follow these keys. */
    private Set<TableName> followersOfFilters(Function<TableName, List<ForeignKey>> derived) {
        Map<TableName, List<TableName>> followers = new HashMap<>();
        for (TableName table : entries.keySet()) {
            leaders(table, derived)
                    .forEach(leader -> followers
                            .computeIfAbsent(leader, first -> new ArrayList<>())
                            .add(table));
        }
        return closure(
                entries.keySet().stream()
                        .filter(table -> entry(table).where() != null
                                || entry(table).relations().also() != null),
                table -> followers.getOrDefault(table, List.of()).stream());
    }

    private Stream<TableName> leaders(TableName table, Function<TableName, List<ForeignKey>> derived) {
        return derivesFollows(table)
                ? derived.apply(table).stream().map(ForeignKey::parent)
                : entry(table).relations().links().stream()
                        .filter(link -> link.kind() == Link.Kind.FOLLOWS)
                        .flatMap(link -> names.apply(link.table()).filter(entries::containsKey).stream());
    }

    private TableRequest entry(TableName table) {
        return requireNonNull(entries.get(table));
    }

    /** Returns the starts, and all that steps lead to from them. */
    static Set<TableName> closure(Stream<TableName> starts, Function<TableName, Stream<TableName>> steps) {
        Set<TableName> reached = starts.collect(Collectors.toCollection(LinkedHashSet::new));
        for (Deque<TableName> left = new ArrayDeque<>(reached); !left.isEmpty(); ) {
            steps.apply(left.remove()).filter(reached::add).forEach(left::add);
        }
        return reached;
    }
}
