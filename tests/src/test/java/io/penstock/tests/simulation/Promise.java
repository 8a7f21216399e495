package io.penstock.tests.simulation;

import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Family;
import io.penstock.model.table.TableName;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What one scope's destinations are held to. A breach is kept, since the thread that finds it may swallow what it throws. */
final class Promise {
    private final ModelDatabase database;
    private final String scope;
    private final Consumer<String> breaches;
    private final Map<String, Set<String>> filtersEver = new HashMap<>();
    private final Map<List<Object>, Version> versions = new LinkedHashMap<>();
    int liveCommits;
    int linkedCommits;
    int alteredTables;
    int renamedTables;

    /** One version of the scope's entry, with the rows that it means at the commits that have been asked about. */
    private record Version(
            ModelLinks entry,
            Scope plans,
            ScopeDefinition definition,
            Map<Integer, Map<String, Set<Map<String, String>>>> rows) {
        /** Null unless it links the table. */
        Family familyOf(String table) {
            return plans.tables().stream()
                    .filter(plan -> plan.isLinked() && ModelNames.tableOf(plan).equals(table))
                    .map(plan -> plan.membership().family())
                    .findAny()
                    .orElse(null);
        }
    }

    Promise(ModelDatabase database, String scope, Consumer<String> breaches) {
        this.database = database;
        this.scope = scope;
        this.breaches = breaches;
    }

    void noteEntry(ModelLinks entry, Scope plans) {
        Version version = versions.computeIfAbsent(
                List.of(entry, plans.families()),
                first -> new Version(entry, plans, ScopeDefinition.of(plans), new HashMap<>()));
        entry.filters().forEach((table, filter) -> {
            if (version.familyOf(table) == null || version.familyOf(table).isForCascades()) {
                filtersEver.computeIfAbsent(table, first -> new HashSet<>()).add(filter);
            }
        });
    }

    void require(boolean holds, Supplier<String> breach) {
        if (!holds) {
            breaches.accept(scope + ": " + breach.get());
        }
    }

    /** For a table as a destination has stored its definition. */
    void requireEqual(
            String what,
            String name,
            String filter,
            ScopeDefinition stored,
            int position,
            Collection<Map<String, String>> rows) {
        String table = ModelNames.tableOf(name);
        if (!stored.recordOf(name).orElseThrow().isLinked()) {
            requireEqual(
                    what,
                    table,
                    asStored(name, stored, position, database.select(table, filter, position)),
                    position,
                    rows);
            return;
        }
        linkedCommits++;
        Version version = versions.values().stream()
                .filter(each -> each.familyOf(table) != null
                        && each.familyOf(table).tables().stream()
                                .allMatch(relative -> each.definition()
                                        .recordOf(relative)
                                        .map(TableRecord::filter)
                                        .equals(followed(stored, relative).map(TableRecord::filter))))
                .findFirst()
                .orElseThrow();
        requireEqual(
                what,
                table,
                asStored(name, stored, position, select(version, position).get(table)),
                position,
                rows);
    }

    /** Under whichever name it has the table. */
    private static Optional<TableRecord> followed(ScopeDefinition stored, TableName table) {
        return stored.tableNames().stream()
                .filter(name -> ModelNames.tableOf(name).equals(ModelNames.tableOf(table)))
                .flatMap(name -> stored.recordOf(name).stream())
                .filter(TableRecord::isFollowed)
                .findAny();
    }

    /** A new shape goes ahead of its transaction, so a destination can have the rows of one commit with the columns of a later one. */
    private Collection<Map<String, String>> asStored(
            String name, ScopeDefinition stored, int position, Collection<Map<String, String>> rows) {
        String table = ModelNames.tableOf(name);
        List<String> columns = stored.recordOf(name).orElseThrow().deliveredNames();
        ModelTable then = database.table(table, position);
        ModelTable later = IntStream.rangeClosed(position, database.head())
                .mapToObj(commit -> database.table(table, commit))
                .filter(each -> each.columns().equals(columns))
                .findFirst()
                .orElse(then);
        return rows.stream().map(row -> then.convert(row, later)).toList();
    }

    /** Whole rows, against the source's own answer. */
    void requireEqual(
            String what,
            String table,
            Collection<Map<String, String>> expected,
            int position,
            Collection<Map<String, String>> rows) {
        require(
                sorted(rows).equals(sorted(expected)),
                () -> "%s has %s at %d as%n  %s%nwhere the source has%n  %s"
                        .formatted(what, table, position, sorted(rows), sorted(expected)));
    }

    /** For a row that is stored, or as much of it as is known. */
    void requireNoLeak(String what, String name, Map<String, String> row) {
        String table = ModelNames.tableOf(name);
        boolean allowed = filtersEver.getOrDefault(table, Set.of()).stream()
                .anyMatch(filter -> row.containsKey(ModelTable.REGION)
                        ? ModelTable.matches(filter, row)
                        : database.hasEverMatched(table, row.get(ModelTable.KEY), filter));
        require(
                allowed || hasBeenLinked(table, row),
                () -> "%s has been given %s of %s, which has never matched".formatted(what, row, table));
    }

    /** Loose columns are left aside, since the row may have them under the names of another time. */
    private boolean hasBeenLinked(String table, Map<String, String> given) {
        Map<String, String> row = new HashMap<>(given);
        row.keySet().removeIf(column -> column.equals("small") || column.startsWith("added"));
        List<Version> linking = versions.values().stream()
                .filter(version -> version.familyOf(table) != null)
                .toList();
        for (int position = database.head(); position >= 0; position--) {
            Map<String, String> then =
                    database.table(table, position).rows().get(Integer.valueOf(row.get(ModelTable.KEY)));
            for (Version version :
                    then != null && then.entrySet().containsAll(row.entrySet()) ? linking : List.<Version>of()) {
                if (select(version, position).get(table).contains(then)) {
                    return true;
                }
            }
        }
        return false;
    }

    private Map<String, Set<Map<String, String>>> select(Version version, int position) {
        return version.rows()
                .computeIfAbsent(
                        position,
                        first ->
                                version.entry().select(database.commit(position).tables()));
    }

    private static List<Map<String, String>> sorted(Collection<Map<String, String>> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(row -> Integer.valueOf(row.get(ModelTable.KEY))))
                .toList();
    }
}
