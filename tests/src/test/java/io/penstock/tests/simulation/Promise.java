package io.penstock.tests.simulation;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What one scope's destinations are held to. A breach is kept, since the thread that finds it may swallow what it throws. */
final class Promise {
    private final ModelDatabase database;
    private final String scope;
    private final Consumer<String> breaches;
    private final Map<String, Set<String>> filtersEver = new HashMap<>();
    int liveCommits;

    Promise(ModelDatabase database, String scope, Consumer<String> breaches) {
        this.database = database;
        this.scope = scope;
        this.breaches = breaches;
    }

    void noteFilter(String table, String filter) {
        filtersEver.computeIfAbsent(table, first -> new HashSet<>()).add(filter);
    }

    void require(boolean holds, Supplier<String> breach) {
        if (!holds) {
            breaches.accept(scope + ": " + breach.get());
        }
    }

    /** Whole rows, against the source's own answer. */
    void requireEqual(String what, String table, String filter, int position, Collection<Map<String, String>> rows) {
        List<Map<String, String>> expected = database.select(table, filter, position);
        List<Map<String, String>> actual = rows.stream()
                .sorted(Comparator.comparing(row -> Integer.valueOf(row.get(ModelTable.KEY))))
                .toList();
        require(
                actual.equals(expected),
                () -> "%s has %s at %d as%n  %s%nwhere the source's '%s' has%n  %s"
                        .formatted(what, table, position, actual, filter, expected));
    }

    /** For a row that is stored, or as much of it as is known. */
    void requireNoLeak(String what, String table, Map<String, String> row) {
        boolean allowed = filtersEver.getOrDefault(table, Set.of()).stream()
                .anyMatch(filter -> row.containsKey(ModelTable.REGION)
                        ? ModelTable.matches(filter, row)
                        : database.hasEverMatched(table, row.get(ModelTable.KEY), filter));
        require(allowed, () -> "%s has been given %s of %s, which has never matched".formatted(what, row, table));
    }
}
