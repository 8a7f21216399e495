package io.penstock.sources.judge;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Literal;
import io.penstock.model.filter.Operator;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scopes that hold one table. Those whose filters demand one of a few values in the same column are found by that
 * column's value, so that a change costs the same however many of them there are.
 */
public final class Route {
    /** A scope, by its index, and its plan for the table. */
    public record Holder(int scope, TablePlan plan) {}

    /** A filter passes a row only if the column has one of the values. */
    private record Demand(int place, List<Literal> values) {}

    private final List<Holder> all;
    private final List<Holder> always = new ArrayList<>();
    private final Map<Object, List<Holder>> byValue = new HashMap<>();
    private final @Nullable Demand example;

    Route(List<Holder> all) {
        this.all = all;
        this.example = all.stream()
                .flatMap(Route::demandsOf)
                .collect(Collectors.groupingBy(Demand::place, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(demands -> demands.size() > 1)
                .max(Comparator.comparingLong(demands ->
                        demands.stream().flatMap(Route::identitiesIn).distinct().count()))
                .map(demands -> demands.get(0))
                .orElse(null);
        for (Holder holder : all) {
            demandsOf(holder)
                    .filter(demand -> example != null && demand.place() == example.place())
                    .findFirst()
                    .ifPresentOrElse(
                            demand -> identitiesIn(demand)
                                    .distinct()
                                    .forEach(value -> byValue.computeIfAbsent(value, first -> new ArrayList<>())
                                            .add(holder)),
                            () -> always.add(holder));
        }
    }

    public List<Holder> all() {
        return all;
    }

    /** Returns the scopes whose filters may pass the row after the change, or may have passed what is known of it before. */
    public Collection<Holder> candidates(@Nullable Row before, @Nullable Row after) {
        if (example == null) {
            return all;
        }
        Set<Holder> found = new LinkedHashSet<>(always);
        boolean knowsOld = before != null && !before.isAbsent(example.place());
        if (before != null && knowsOld) {
            found.addAll(lookUp(before, example));
        }
        if (after != null && !(knowsOld && after.isAbsent(example.place()) && !isGenerated(example))) {
            found.addAll(lookUp(after, example));
        }
        return found;
    }

    /** Returns whether the row may have been in a scope that is no candidate. Only the state can tell which. */
    public boolean hidesOrigin(Row before) {
        return example != null && before.isAbsent(example.place());
    }

    private boolean isGenerated(Demand demand) {
        return all.get(0).plan().source().columns().get(demand.place()).generation() != null;
    }

    private List<Holder> lookUp(Row row, Demand demand) {
        if (row.isNull(demand.place())) {
            return List.of();
        }
        Object value =
                row.isAbsent(demand.place()) ? null : demand.values().get(0).identityOf(row.cell(demand.place()));
        return value == null ? all : byValue.getOrDefault(value, List.of());
    }

    private static Stream<Object> identitiesIn(Demand demand) {
        return demand.values().stream().map(value -> requireNonNull(value.identity()));
    }

    /** A row that leaves says nothing of a named key, which another row of that scope may have. A link can bring a row that fails the filter. */
    private static Stream<Demand> demandsOf(Holder holder) {
        Filter filter = holder.plan().filter();
        return filter == null
                        || holder.plan().tracking() == Tracking.NAMED_KEY
                        || holder.plan().isLinked()
                ? Stream.empty()
                : demandsOf(filter.condition());
    }

    private static Stream<Demand> demandsOf(Condition condition) {
        if (condition instanceof Condition.Compare test
                && test.operator() == Operator.EQUAL
                && test.literal().identity() != null) {
            return Stream.of(new Demand(test.place(), List.of(test.literal())));
        } else if (condition instanceof Condition.All every) {
            return every.terms().stream().flatMap(Route::demandsOf);
        } else if (condition instanceof Condition.Any any && !any.terms().isEmpty()) {
            return demandsOf(any.terms().get(0)).flatMap(first -> sharedBy(any.terms(), first.place()).stream());
        }
        return Stream.empty();
    }

    private static Optional<Demand> sharedBy(List<Condition> choices, int place) {
        List<Demand> demands = choices.stream()
                .flatMap(choice -> demandsOf(choice)
                        .filter(demand -> demand.place() == place)
                        .limit(1))
                .toList();
        return demands.size() < choices.size()
                ? Optional.empty()
                : Optional.of(new Demand(
                        place,
                        demands.stream()
                                .flatMap(demand -> demand.values().stream())
                                .toList()));
    }
}
