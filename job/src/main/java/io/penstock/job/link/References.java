package io.penstock.job.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.ReferenceProof;
import io.penstock.model.structure.ReferenceRules;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.ForeignKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Says which of a scope's foreign keys can lead to a row that it lacks. */
public final class References {
    private References() {}

    /** A key whose own columns are not delivered refers to nothing. */
    public static List<ForeignKey> thatCanDangle(Scope scope, KeyGraph keys) {
        return scope.tables().stream()
                .flatMap(child -> keys.from(child.name()).stream()
                        .filter(key -> child.output().columnNames().containsAll(key.columns()))
                        .filter(key -> !scope.has(key.parent()) || !holds(key, child, scope.table(key.parent()))))
                .toList();
    }

    /** Returns the links of that kind that bring the table's rows. */
    public static List<Join> into(TablePlan table, Link.Kind kind) {
        Membership membership = table.membership();
        return membership == null
                ? List.of()
                : membership.family().into(table.name()).stream()
                        .filter(link -> link.kind() == kind)
                        .map(Join::of)
                        .toList();
    }

    private static boolean holds(ForeignKey key, TablePlan child, TablePlan parent) {
        return new ReferenceProof(
                                child,
                                new Feature.ForeignKey(
                                        key.name(),
                                        key.columns(),
                                        key.parent(),
                                        key.parentColumns(),
                                        "",
                                        ReferenceRules.PLAIN),
                                parent)
                        .holds()
                || (startOf(parent) == Membership.Start.ALL
                        && into(child, Link.Kind.REFERENCED_BY).isEmpty()
                        && hasSameFilter(key, child, parent));
    }

    /** Returns whether the child's filter says of the key's columns just what the parent's does, as {@code tenant_id = 42} and {@code id = 42} do. */
    private static boolean hasSameFilter(ForeignKey key, TablePlan child, TablePlan parent) {
        Filter own = child.filter();
        Filter theirs = parent.filter();
        if (own == null || theirs == null || theirs.condition().needsSource()) {
            return false;
        }
        Map<Integer, Integer> places = new HashMap<>();
        for (int index = 0; index < key.columns().size(); index++) {
            places.put(
                    parent.source().columnNames().indexOf(key.parentColumns().get(index)),
                    child.source().columnNames().indexOf(key.columns().get(index)));
        }
        return places.keySet().containsAll(theirs.inputs())
                && isSame(theirs.condition().moved(place -> requireNonNull(places.get(place))), own.condition());
    }

    private static boolean isSame(Condition one, Condition other) {
        if (one instanceof Condition.Compare first
                && other instanceof Condition.Compare second
                && first.literal().identity() != null) {
            return first.place() == second.place()
                    && first.operator() == second.operator()
                    && Objects.equals(
                            first.literal().identity(), second.literal().identity());
        }
        return one.equals(other);
    }

    private static Membership.Start startOf(TablePlan table) {
        Membership membership = table.membership();
        return membership == null ? Membership.Start.ALL : membership.start();
    }
}
