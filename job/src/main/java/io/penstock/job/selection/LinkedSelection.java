package io.penstock.job.selection;

import static java.util.Objects.requireNonNull;

import io.penstock.job.link.KeyGraph;
import io.penstock.job.link.LinkPlanner;
import io.penstock.job.link.LinkText;
import io.penstock.job.link.OwnershipGuard;
import io.penstock.job.link.Reach;
import io.penstock.job.link.WrittenLinks;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.sources.engine.admin.TableKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a scope whose entries have links. Only the tables that it takes are planned, so no other can stand in its way. */
final class LinkedSelection {
    private final String name;
    private final Choice choice;
    private final SourceAdmin source;
    private final @Nullable ScopeDefinition known;
    private final LinkCatalog catalog;
    private final NameRules naming;
    private final Map<TableName, TableRequest> entries = new LinkedHashMap<>();
    private final Map<TableName, TableKeys> keysByTable;
    private final KeyGraph keys;
    private final Set<TableName> keyless = new HashSet<>();
    private final Map<String, Optional<TableName>> typedNames = new HashMap<>();
    private boolean tablesPlanned;
    private boolean linksPlanned;

    LinkedSelection(String name, Choice choice, SourceAdmin source, @Nullable ScopeDefinition known) {
        this.name = name;
        this.choice = choice;
        this.source = source;
        this.known = known;
        this.catalog = source.links();
        this.naming = source.naming();
        choice.requests()
                .forEach(request -> choice.tableOf(request).ifPresent(table -> entries.putIfAbsent(table, request)));
        entries.putAll(choice.newcomers());
        this.keysByTable = catalog.keys(entries.keySet());
        this.keys = new KeyGraph(keysByTable);
        // A table that has lost its key, as in the midst of a migration, is a problem and does not quietly leave.
        entries.forEach((table, entry) -> {
            if (entry.mode() != TableRequest.Mode.ONCE
                    && (entry.copyOnly() || (!keys.of(table).hasKey() && !(isRelated(table) && isKnown(table))))) {
                keyless.add(table);
            }
        });
    }

    /** Must be called only once. */
    List<TablePlan> plan(Findings findings) {
        Reach first = reach();
        List<TableRequest> unlisted = choice.requests().stream()
                .filter(request -> choice.tableOf(request).isEmpty())
                .toList();
        List<TableRequest> requests = Stream.concat(
                        entries.entrySet().stream()
                                .filter(entry -> first.takes(entry.getKey())
                                        && !choice.newcomers().containsKey(entry.getKey()))
                                .map(entry -> entry.getValue().named(source.sqlName(entry.getKey()))),
                        unlisted.stream())
                .toList();
        List<TablePlan> plain = new ArrayList<>(source.plan(requests, findings));
        tablesPlanned = plain.size() == requests.size();
        plain.addAll(choice.planNewcomers(name, first::takes));
        plain.stream()
                .filter(table -> table.tracking() == Tracking.NAMED_KEY || table.tracking() == Tracking.COPY_ONLY)
                .forEach(table -> keyless.add(table.name()));

        LinkPlanner.Result linked = link(plain);
        linked.problems().forEach(problem -> findings.problem(problem.cause()));
        linksPlanned = linked.problems().isEmpty();
        List<TablePlan> plans = Stream.concat(
                        linked.plans().stream(), plain.stream().filter(table -> !entries.containsKey(table.name())))
                .toList();
        if (plans.isEmpty() && isComplete()) {
            linksPlanned = false;
            findings.problem(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot take any table: `related` needs a table with a key to start from. Give one an entry with a filter, as in `tenants: id = 42`.");
        }
        noteOutsiders(findings);
        return plans;
    }

    /** The other tables are planned only if there are newcomers. */
    List<TablePlan> planNewcomers() {
        if (choice.newcomers().keySet().stream().noneMatch(reach()::takes)) {
            noteOutsiders(new Findings());
            return List.of();
        }
        return plan(new Findings()).stream()
                .filter(table -> choice.newcomers().containsKey(table.name()))
                .toList();
    }

    /** Returns whether every table could be planned by itself, but for those left out. */
    boolean hasAllTables() {
        return tablesPlanned;
    }

    boolean isComplete() {
        return tablesPlanned && linksPlanned;
    }

    /** Returns a digest of the entries, the foreign keys and the indexes. */
    String digest() {
        return Digest.hex(List.of(entries.toString(), keysByTable.toString()));
    }

    /** A newcomer that cannot be linked is left out, and the others are linked as if it were not there. */
    private LinkPlanner.Result link(List<TablePlan> plain) {
        LinkText text = new LinkText(naming, source::sqlName);
        WrittenLinks written = new WrittenLinks(choice.tables(), this::find, keys, catalog, text);
        OwnershipGuard guard = new OwnershipGuard(choice.entries(), entries, keys, text);
        while (true) {
            Reach reach = reach();
            Map<TableName, TablePlan> taken = new LinkedHashMap<>();
            plain.stream().filter(table -> reach.takes(table.name())).forEach(table -> taken.put(table.name(), table));
            LinkPlanner.Result result = guard.check(
                    new LinkPlanner(entries, taken, keys, catalog).plan(reach, written),
                    tablesPlanned ? known : null,
                    choice.newcomers().keySet());
            int before = choice.leftOut().size();
            result.problems()
                    .forEach(problem -> problem.tables().stream()
                            .filter(choice.newcomers()::containsKey)
                            .findFirst()
                            .ifPresent(table -> choice.leaveOut(table, problem.cause())));
            if (choice.leftOut().size() == before) {
                return result;
            }
        }
    }

    private Reach reach() {
        return reachWithout(keyless);
    }

    private Reach reachWithout(Set<TableName> unlinkable) {
        Map<TableName, TableRequest> candidates = new LinkedHashMap<>(entries);
        candidates
                .keySet()
                .removeIf(table ->
                        choice.leftOut().containsKey(table) || (unlinkable.contains(table) && isRelated(table)));
        return new Reach(candidates, keys, this::find, unlinkable);
    }

    private void noteOutsiders(Findings findings) {
        Reach reach = reach();
        Reach withKeys = reachWithout(Set.of());
        Map<Boolean, List<TableName>> outside = entries.keySet().stream()
                .filter(table -> !reach.takes(table) && !choice.leftOut().containsKey(table))
                .collect(Collectors.partitioningBy(table -> keyless.contains(table) && withKeys.takes(table)));
        Choice.note(requireNonNull(outside.get(false)), "Left out: %s, which no link reaches", findings);
        choice.leaveOutKeyless(requireNonNull(outside.get(true)));
    }

    private Optional<TableName> find(String typed) {
        return typedNames.computeIfAbsent(
                typed,
                first -> NamePattern.isPattern(typed)
                        ? Optional.empty()
                        : new NamePattern(typed, naming)
                                .matchesAmong(choice.tables()).stream().findFirst());
    }

    private boolean isRelated(TableName table) {
        return requireNonNull(entries.get(table)).relations().related();
    }

    private boolean isKnown(TableName table) {
        return known != null && known.recordOf(table).isPresent();
    }
}
