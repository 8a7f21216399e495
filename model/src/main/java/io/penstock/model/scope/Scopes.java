package io.penstock.model.scope;

import static java.util.Objects.requireNonNull;

import io.penstock.model.table.Alteration;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.ServingPlan;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The scopes that one read of the log feeds. Elements name a scope by its index here, which holds for one run of a job. */
public record Scopes(List<ScopeId> ids, List<Scope> all) implements Serializable {
    public Scopes {
        ids = List.copyOf(ids);
        all = List.copyOf(all);
    }

    public static Scopes of(Scope only) {
        return new Scopes(List.of(ScopeId.UNNAMED), List.of(only));
    }

    public int size() {
        return all.size();
    }

    public Scope get(int index) {
        return all.get(index);
    }

    public boolean isWhole() {
        return all.stream().allMatch(Scope::isWhole);
    }

    public ScopeId id(int index) {
        return ids.get(index);
    }

    public Scopes map(IntFunction<Scope> byIndex) {
        return new Scopes(ids, IntStream.range(0, size()).mapToObj(byIndex).toList());
    }

    public Scopes with(int index, Scope scope) {
        return map(each -> each == index ? scope : get(each));
    }

    /** Returns what the log is asked for: each table once. A table is awaited only if no scope follows it yet. */
    public Scope read() {

        Map<Long, List<TablePlan>> followed = new LinkedHashMap<>();
        Map<Long, List<TablePlan>> awaited = new LinkedHashMap<>();
        for (Scope scope : all) {
            scope.followed().tables().forEach(table -> add(table, followed));
            scope.followed().awaited().forEach(table -> add(table.plan(), awaited));
        }
        // A filter's functions must be watched from before its copy, also where the log has its table already.
        List<TablePlan> read = followed.values().stream()
                .map(ServingPlan::of)
                .map(table -> table.watching(awaited.getOrDefault(table.id(), List.of())))
                .toList();
        awaited.keySet().removeAll(followed.keySet());
        return new Scope(
                get(0).name(),
                read,
                awaited.values().stream()
                        .map(plans -> new Scope.Awaited(ServingPlan.of(plans), ScopeDefinition.NEW_TABLE))
                        .toList());
    }

    /** Follows new shapes of the tables that are {@linkplain #read read}. */
    public Scopes reshaped(Map<Long, TableShape> read) {
        return map(index -> {
            Map<Long, TableShape> own = new HashMap<>();
            for (TablePlan table : get(index).followed().tables()) {
                TableShape shape = read.get(table.id());
                if (shape != null) {
                    own.put(
                            table.id(),
                            isShared(table.id())
                                    ? table.withColumns(shape.columns(), shape.typeDefinitions())
                                            .withOrigins(table.origins().orElse(shape.origins()))
                                            .shape()
                                    : shape);
                }
            }
            return own.isEmpty() ? get(index) : get(index).reshaped(own);
        });
    }

    /** Follows DDL on a table that is {@linkplain #read read}. Throws that it is outdated, if any scope cannot. */
    public Scopes altered(long table, Alteration alteration) {
        return map(index -> {
            Scope scope = get(index);
            if (!scope.has(table) || scope.table(table).copyOnly()) {
                return scope;
            } else if (scope.isCopying(table)) {
                throw SchemaChange.refusal(scope.table(table).name(), "its columns were altered while it was copied");
            }
            return scope.reshaped(
                    Map.of(table, alteration.applyToChosen(scope.table(table)).shape()));
        });
    }

    /** Returns the shapes by {@link ScopeId#tableKey}. */
    public Map<Long, TableShape> shapes() {
        Map<Long, TableShape> shapes = new HashMap<>();
        IntStream.range(0, size())
                .forEach(index -> get(index)
                        .shapes()
                        .forEach((table, shape) -> shapes.put(id(index).tableKey(table), shape)));
        return shapes;
    }

    /** Reverses {@link #shapes}. */
    public Scopes withShapes(Map<Long, TableShape> byTableKey) {
        return map(index -> get(index)
                .reshaped(get(index).tables().stream()
                        .filter(table -> byTableKey.containsKey(id(index).tableKey(table.id())))
                        .collect(Collectors.toMap(
                                TablePlan::id,
                                table -> requireNonNull(byTableKey.get(id(index).tableKey(table.id())))))));
    }

    /** The log is read by a table's own plan, unless several scopes have the table. */
    private boolean isShared(long table) {
        return all.stream()
                        .filter(scope -> scope.wanted().followed().has(table))
                        .limit(2)
                        .count()
                > 1;
    }

    private static void add(TablePlan table, Map<Long, List<TablePlan>> byTable) {
        byTable.computeIfAbsent(table.id(), first -> new ArrayList<>()).add(table);
    }
}
