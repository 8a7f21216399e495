package io.penstock.sources.state;

import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.LogStart;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The log from a position on, as a checkpoint holds it.
 *
 * @param generations by {@link ScopeId#tableKey}, for the tables that have been truncated or copied again
 * @param shapes by the same keys, as of the position; a table that has none is as it was copied
 * @param scopes by {@link ScopeId#key}. One that is not among them is new to the log, and starts afresh
 */
public record StoredLog(
        String lineage,
        LogStart start,
        Map<Long, Integer> generations,
        Map<Long, TableShape> shapes,
        Map<String, ScopeState> scopes) {
    public StoredLog {
        generations = Map.copyOf(generations);
        shapes = Map.copyOf(shapes);
        scopes = Collections.unmodifiableMap(new TreeMap<>(scopes));
    }

    public StoredLog withScopes(Map<String, ScopeState> others) {
        return new StoredLog(lineage, start, generations, shapes, others);
    }

    public StoredLog withEachScope(UnaryOperator<ScopeState> change) {
        Map<String, ScopeState> changed = new HashMap<>(scopes);
        changed.replaceAll((key, scope) -> change.apply(scope));
        return withScopes(changed);
    }
}
