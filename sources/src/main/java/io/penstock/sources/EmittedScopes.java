package io.penstock.sources;

import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.LogStart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The scopes as of the last element that was emitted: their plans, their definitions and their tables' generations. */
final class EmittedScopes {
    private final Map<Long, Integer> generations;
    private final Map<Long, Integer> raisedSinceMarker = new HashMap<>();
    private Scopes scopes;
    private List<ScopeDefinition> known = List.of();

    // As the checkpoint had them, until the log is open.
    private Map<Long, TableShape> shapes;
    private @Nullable Map<String, String> definitions;

    EmittedScopes(Split.Log split, Scopes planned) {
        this.generations = new HashMap<>(split.generations());
        this.scopes = planned;
        this.shapes = split.shapes();
        this.definitions = split.definitions();
    }

    Scope get(int place) {
        return scopes.get(place);
    }

    SortedMap<Integer, Scope> byPlace() {
        SortedMap<Integer, Scope> all = new TreeMap<>();
        scopes.all().forEach(scope -> all.put(all.size(), scope));
        return all;
    }

    Element wrap(int place, Element element) {
        return scopes.several() ? new Element.InScope(place, element) : element;
    }

    Split.Log split(String lineage, LogStart start, @Nullable String horizon) {
        return new Split.Log(lineage, start, horizon, generations, shapes, definitions);
    }

    Standing standing(Split.Log split) {
        return new Standing(split, scopes, known);
    }

    /** Returns the scopes that must be announced. */
    Map<Integer, Scope> follow(Delivery.Planned planned) {
        List<String> before = known.stream().map(ScopeDefinition::text).toList();
        Scopes earlier = scopes;
        freeStateOfDeparted(planned);
        known = planned.known();
        take(planned.scopes());
        Map<Integer, Scope> changed = byPlace();
        changed.keySet()
                .removeIf(place -> !before.isEmpty()
                        && get(place).isWhole()
                        && before.get(place).equals(known.get(place).text())
                        && earlier.get(place).shapes().equals(get(place).shapes()));
        return changed;
    }

    /** Likewise. */
    Map<Integer, Scope> reshape(Map<Long, TableShape> read) {
        take(scopes.reshaped(read));
        Map<Integer, Scope> changed = byPlace();
        changed.values().removeIf(scope -> read.keySet().stream().noneMatch(scope::has));
        return changed;
    }

    /** The definitions keep the new names until the tables are copied again. */
    void hear(List<Delivery.Rename> renames) {
        List<ScopeDefinition> before = known;
        for (Delivery.Rename rename : renames) {
            known = known.stream()
                    .map(each -> each.hearing(rename.table().toString(), rename.renaming()))
                    .toList();
        }
        if (!known.equals(before)) {
            storeDefinitions();
        }
    }

    /** Returns the scope with these tables, which it has awaited. */
    Scope admit(int place, List<TablePlan> tables) {
        ScopeDefinition before = known.get(place);
        Scope after = get(place)
                .replanned(before::traced)
                .with(tables.stream().map(before::traced).toList());
        take(scopes.map(each -> each == place ? after : get(each)));
        return get(place);
    }

    int generation(int place, long table) {
        return generations.getOrDefault(scopes.slot(place, table), 0);
    }

    void raiseGeneration(int place, long table) {
        raise(scopes.slot(place, table));
    }

    /** By slot, those raised since the last call. */
    Map<Long, Integer> takeRaised() {
        Map<Long, Integer> raised = Map.copyOf(raisedSinceMarker);
        raisedSinceMarker.clear();
        return raised;
    }

    private void raise(long slot) {
        raisedSinceMarker.put(slot, generations.merge(slot, 1, Integer::sum));
    }

    private void freeStateOfDeparted(Delivery.Planned planned) {
        Map<String, String> departed = new HashMap<>(definitions == null ? Map.of() : definitions);
        for (int place = 0; place < scopes.size(); place++) {
            departed.remove(scopes.key(place));
            for (TableName table :
                    planned.known().get(place).leftBy(planned.scopes().get(place))) {
                raiseGeneration(place, table.id());
            }
        }
        departed.forEach((name, text) -> {
            Scope gone = new Scope(name, List.of());
            ScopeDefinition.parse(text).leftBy(gone).forEach(table -> raise(gone.id() ^ table.id()));
        });
    }

    private void take(Scopes next) {
        scopes = next;
        shapes = next.shapes();
        known = IntStream.range(0, next.size())
                .mapToObj(place -> known.get(place).followedBy(next.get(place)))
                .toList();
        storeDefinitions();
    }

    private void storeDefinitions() {
        definitions = IntStream.range(0, scopes.size())
                .boxed()
                .collect(Collectors.toMap(scopes::key, place -> known.get(place).text()));
    }
}
