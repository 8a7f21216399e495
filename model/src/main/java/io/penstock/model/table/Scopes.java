package io.penstock.model.table;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The scopes that one read of the log feeds.
 *
 * @param several whether elements and state say which scope they are of. They do in any file with {@code scopes}
 */
public record Scopes(List<Scope> all, boolean several) implements Serializable {
    public Scopes {
        all = List.copyOf(all);
    }

    public static Scopes of(Scope only) {
        return new Scopes(List.of(only), false);
    }

    public int size() {
        return all.size();
    }

    public Scope get(int place) {
        return all.get(place);
    }

    public boolean isWhole() {
        return all.stream().allMatch(Scope::isWhole);
    }

    /** By which a checkpoint knows the scope. */
    public String key(int place) {
        return several ? get(place).name() : "";
    }

    /** Stands for one scope's table in a checkpoint. */
    public long slot(int place, long table) {
        return several ? get(place).id() ^ table : table;
    }

    public Scopes map(IntFunction<Scope> byPlace) {
        return new Scopes(IntStream.range(0, size()).mapToObj(byPlace).toList(), several);
    }

    /** What the log is asked for: each table once. One is awaited only if no scope follows it yet. */
    public Scope read() {
        if (!several) {
            return get(0).followed();
        }
        Map<Long, List<TablePlan>> followed = new LinkedHashMap<>();
        Map<Long, List<TablePlan>> awaited = new LinkedHashMap<>();
        for (Scope scope : all) {
            scope.followed().tables().forEach(table -> add(table, followed));
            scope.followed().awaited().forEach(table -> add(table.plan(), awaited));
        }
        // A filter's functions must be watched from before its copy, also where the log has its table already.
        List<TablePlan> read = followed.values().stream()
                .map(TablePlan::serving)
                .map(table -> table.watching(awaited.getOrDefault(table.id(), List.of())))
                .toList();
        awaited.keySet().removeAll(followed.keySet());
        return new Scope(
                get(0).name(),
                read,
                awaited.values().stream()
                        .map(plans -> new Scope.Awaited(TablePlan.serving(plans), ScopeDefinition.NEW_TABLE))
                        .toList());
    }

    /** Follows new shapes of the tables that are {@linkplain #read read}. */
    public Scopes reshaped(Map<Long, TableShape> read) {
        return map(place -> {
            Map<Long, TableShape> own = new HashMap<>();
            for (TablePlan table : get(place).followed().tables()) {
                TableShape shape = read.get(table.id());
                if (shape != null) {
                    own.put(
                            table.id(),
                            several
                                    ? table.withColumns(shape.columns(), shape.typeDefinitions())
                                            .withOrigins(table.origins().orElse(shape.origins()))
                                            .shape()
                                    : shape);
                }
            }
            return own.isEmpty() ? get(place) : get(place).reshaped(own);
        });
    }

    /** By slot. */
    public Map<Long, TableShape> shapes() {
        Map<Long, TableShape> shapes = new HashMap<>();
        IntStream.range(0, size())
                .forEach(place -> get(place).shapes().forEach((table, shape) -> shapes.put(slot(place, table), shape)));
        return shapes;
    }

    /** The reverse of {@link #shapes}. */
    public Scopes withShapes(Map<Long, TableShape> bySlot) {
        return map(place -> get(place)
                .reshaped(get(place).tables().stream()
                        .filter(table -> bySlot.containsKey(slot(place, table.id())))
                        .collect(Collectors.toMap(
                                TablePlan::id, table -> requireNonNull(bySlot.get(slot(place, table.id())))))));
    }

    private static void add(TablePlan table, Map<Long, List<TablePlan>> byTable) {
        byTable.computeIfAbsent(table.id(), first -> new ArrayList<>()).add(table);
    }
}
