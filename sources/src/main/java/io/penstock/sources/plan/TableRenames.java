package io.penstock.sources.plan;

import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.scope.TableState;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.state.ScopeState;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans the scopes with their renamed tables taken for what they are. A rename is followed in place only if every scope that has the table can go on with it as it is.
 * Any other is a table that leaves and one that comes.
 */
final class TableRenames {
    /** A migration can rename further tables while the plans are made. */
    private static final int MAX_LOOKS = 10;

    private final ChangeSource source;
    private final LogStart start;
    private final List<ScopeDefinition> known;
    private final Function<List<ScopeDefinition>, Scopes> planner;
    private final Map<TableName, TableRecord> candidates = new HashMap<>();

    TableRenames(
            ChangeSource source,
            List<ScopeState> states,
            LogStart start,
            Function<List<ScopeDefinition>, Scopes> planner) {
        this.source = source;
        this.start = start;
        this.known = states.stream().map(ScopeState::definition).toList();
        this.planner = planner;
        Set<TableName> unsettled = new HashSet<>();
        for (ScopeState state : states) {
            for (String name : state.definition().tableNames()) {
                TableRecord table = state.definition().recordOf(name).orElseThrow();
                candidates.put(TableName.parse(name), table);
                // Before the log has begun, a backup's files still wait to be listed under the old name.
                if (table.state() != TableState.CURRENT || state.horizon() == null) {
                    unsettled.add(TableName.parse(name));
                }
            }
        }
        candidates.keySet().removeAll(unsettled);
    }

    Revision plan() {
        return plan(look());
    }

    /** The result is empty unless a rename can be followed in place. It makes no plan if the source knows of none. */
    Optional<Revision> planIfRenamed() {
        return Optional.of(look())
                .filter(names -> !names.byOldName().isEmpty())
                .map(this::plan)
                .filter(revision -> !revision.renamed().isEmpty());
    }

    private NewNames look() {
        return candidates.isEmpty() ? NewNames.NONE : source.newNames(candidates, start);
    }

    private Revision plan(NewNames first) {
        NewNames names = first;
        for (int looks = 1; ; looks++) {
            Revision revision = follow(names);
            NewNames again = looks < MAX_LOOKS && mayHaveMissedRename(revision) ? look() : names;
            if (again.byOldName().equals(names.byOldName())) {
                return revision;
            }
            names = again;
        }
    }

    /** A rename that comes while the plans are made shows as a table that has left, or as one whose links have changed. */
    private boolean mayHaveMissedRename(Revision revision) {
        return IntStream.range(0, known.size()).anyMatch(scope -> {
            Scope plans = revision.scopes().get(scope);
            return !revision.known().get(scope).leftBy(plans).isEmpty()
                    || plans.awaited().stream()
                            .anyMatch(
                                    table -> candidates.containsKey(table.plan().name()));
        });
    }

    private Revision follow(NewNames names) {
        Map<TableName, NewNames.Trail> trails = new HashMap<>(names.byOldName());
        trails.entrySet().removeIf(trail -> meetsAnother(trail.getKey(), trail.getValue()));
        while (true) {
            List<ScopeDefinition> named =
                    known.stream().map(scope -> renamed(scope, trails)).toList();
            Scopes plans = planner.apply(named);
            if (!trails.entrySet()
                    .removeIf(trail -> !goesOn(trail.getKey(), trail.getValue().today(), plans))) {
                Set<Integer> renamed = IntStream.range(0, known.size())
                        .filter(scope -> !named.get(scope).equals(known.get(scope)))
                        .boxed()
                        .collect(Collectors.toSet());
                return new Revision(plans, named, renamed, names.horizon());
            }
        }
    }

    private boolean meetsAnother(TableName old, NewNames.Trail trail) {
        List<TableName> names =
                Stream.concat(Stream.of(trail.today()), trail.inLog().stream()).toList();
        return known.stream()
                .anyMatch(scope -> scope.tableNames().stream()
                        .map(TableName::parse)
                        .filter(other -> !other.equals(old) && scope.hasHad(other))
                        .anyMatch(other -> names.contains(other)
                                || !Collections.disjoint(
                                        names,
                                        scope.recordOf(other)
                                                .orElseThrow()
                                                .otherNames()
                                                .former()
                                                .inLog())));
    }

    private static ScopeDefinition renamed(ScopeDefinition scope, Map<TableName, NewNames.Trail> trails) {
        ScopeDefinition named = scope;
        for (Map.Entry<TableName, NewNames.Trail> trail : trails.entrySet()) {
            if (scope.hasHad(trail.getKey())) {
                named = named.continuingAs(
                        trail.getKey(),
                        trail.getValue().today(),
                        trail.getValue().inLog());
            }
        }
        return named;
    }

    private boolean goesOn(TableName old, TableName today, Scopes plans) {
        return IntStream.range(0, known.size())
                .allMatch(scope -> !plans.get(scope).wanted().has(old)
                        && (!known.get(scope).hasHad(old) || plans.get(scope).has(today)));
    }
}
