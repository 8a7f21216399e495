package io.penstock.model.scope;

import static java.util.Objects.requireNonNull;

import io.penstock.model.table.Family;
import io.penstock.model.table.FormerNames;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables that one target holds, each with its filter. */
public final class Scope implements Serializable {
    private static final long serialVersionUID = 2L;

    private final String name;

    private final Map<Long, TablePlan> tablesById = new LinkedHashMap<>();
    private final Map<TableName, TablePlan> tablesByName = new HashMap<>();
    private final List<Awaited> awaited;
    private final Map<Long, String> copying;

    /**
     * A table that is left out of the log until it has been copied by this plan.
     *
     * @param reason follows the word "because"
     * @param vanished for a new table, those that the source no longer has: one of them may be its old name
     */
    public record Awaited(TablePlan plan, String reason, List<TableName> vanished) implements Serializable {
        public Awaited(TablePlan plan, String reason) {
            this(plan, reason, List.of());
        }

        public Awaited withPlan(TablePlan other) {
            return new Awaited(other, reason, vanished);
        }
    }

    public Scope(String name, List<TablePlan> tables) {
        this(name, tables, List.of());
    }

    public Scope(String name, List<TablePlan> tables, List<Awaited> awaited) {
        this(name, tables, awaited, Map.of());
    }

    /** @param copying as {@link #copying()} gives it */
    public Scope(String name, List<TablePlan> tables, List<Awaited> awaited, Map<Long, String> copying) {
        this.name = name;

        this.awaited = List.copyOf(awaited);
        for (TablePlan table : tables) {
            if (tablesById.put(table.id(), table) != null || tablesByName.put(table.name(), table) != null) {
                throw new IllegalArgumentException("Invalid scope: " + table.name() + " is in it twice");
            }
        }
        this.copying = new HashMap<>(copying);
        this.copying.keySet().retainAll(tablesById.keySet());
    }

    public String name() {
        return name;
    }

    /** Returns the tables that are not awaited. */
    public List<TablePlan> tables() {
        return List.copyOf(tablesById.values());
    }

    public List<Awaited> awaited() {
        return awaited;
    }

    /** Returns the ids of those of its {@link #tables} whose rows are being copied beside the log, each with the reason for that. */
    public Map<Long, String> copying() {
        return Collections.unmodifiableMap(copying);
    }

    public boolean isCopying(long table) {
        return !copying.isEmpty() && copying.containsKey(table);
    }

    /** Returns whether no table is awaited or being copied. Only then can it be live. */
    public boolean isWhole() {
        return awaited.isEmpty() && copying.isEmpty();
    }

    /** Returns the scope as it will be once it is whole. */
    public Scope wanted() {
        return new Scope(
                name,
                Stream.concat(tables().stream(), awaited.stream().map(Awaited::plan))
                        .toList());
    }

    /** Returns the scope with every table awaited. */
    public Scope awaitingAll(String reason) {
        return new Scope(
                name,
                List.of(),
                wanted().tables().stream()
                        .map(table -> new Awaited(table, reason))
                        .toList());
    }

    /** Returns the scope with other plans for the awaited tables. */
    public Scope replanned(UnaryOperator<TablePlan> change) {
        return new Scope(
                name,
                tables(),
                awaited.stream()
                        .map(next -> next.withPlan(change.apply(next.plan())))
                        .toList(),
                copying);
    }

    /** Returns the scope as it is once the copy of every awaited table has begun. */
    public Scope copyingAwaited() {
        Map<Long, String> all = new HashMap<>(copying);
        awaited.forEach(next -> all.put(next.plan().id(), next.reason()));
        return new Scope(name, wanted().tables(), List.of(), all);
    }

    /** Returns the scope as it is once the copies of these tables have ended. */
    public Scope withCopied(Set<Long> tables) {
        Map<Long, String> left = new HashMap<>(copying);
        left.keySet().removeAll(tables);
        return new Scope(name, tables(), awaited, left);
    }

    /** Returns the scope with that table left out of the log, if it has it, and the rest of its family. */
    public Scope awaiting(long table, String reason) {
        return !has(table)
                ? this
                : new Scope(
                                name,
                                only(other -> other.id() != table).tables(),
                                Stream.concat(awaited.stream(), Stream.of(new Awaited(table(table), reason)))
                                        .toList(),
                                copying)
                        .awaitingRelatives();
    }

    public Scope awaiting(TableName table, String reason) {
        return has(table) ? awaiting(table(table).id(), reason) : this;
    }

    /** Returns the scope with every table awaited whose family has one that is. */
    public Scope awaitingRelatives() {
        Map<Family, Awaited> causes = new HashMap<>();
        awaited.stream()
                .filter(next -> next.plan().isLinked())
                .forEach(next -> causes.putIfAbsent(familyOf(next.plan()), next));
        return awaitingLinked(table -> Optional.ofNullable(causes.get(familyOf(table)))
                .map(cause -> "it is linked to %s, and %s"
                        .formatted(
                                cause.plan().name(),
                                cause.reason()
                                        .replaceFirst("^its ", "that one's ")
                                        .replaceFirst("^it ", "that one "))));
    }

    /** Returns the scope with the linked tables awaited for which there is a reason. */
    public Scope awaitingLinked(Function<TablePlan, Optional<String>> reasons) {
        List<Awaited> all = new ArrayList<>(awaited);
        List<TablePlan> kept = new ArrayList<>();
        for (TablePlan table : tablesById.values()) {
            (table.isLinked() ? reasons.apply(table) : Optional.<String>empty())
                    .ifPresentOrElse(reason -> all.add(new Awaited(table, reason)), () -> kept.add(table));
        }
        return all.size() == awaited.size() ? this : new Scope(name, kept, all, copying);
    }

    /** Returns the scope with the tables awaited whose keys are masked, for a start that would learn the source's keys from a backup. */
    public Scope awaitingMaskedKeys(String reason) {
        Scope scope = this;
        for (TablePlan table : tablesById.values()) {
            scope = table.hasMaskedKey() && !table.copyOnly() ? scope.awaiting(table.id(), reason) : scope;
        }
        return scope;
    }

    /** See {@link TablePlan#withoutCascadeLinks}. The awaited tables keep theirs. */
    public Scope withoutCascadeLinks() {
        return new Scope(
                name, tables().stream().map(TablePlan::withoutCascadeLinks).toList(), awaited, copying);
    }

    /** Returns the families of its {@link #tables}. */
    public List<Family> families() {
        return tablesById.values().stream()
                .filter(TablePlan::isLinked)
                .map(Scope::familyOf)
                .distinct()
                .toList();
    }

    private static Family familyOf(TablePlan table) {
        return requireNonNull(table.membership()).family();
    }

    public Scope only(Predicate<TablePlan> kept) {
        return new Scope(name, tablesById.values().stream().filter(kept).toList(), awaited, copying);
    }

    /** Returns the scope without the copy-only tables, of which the log is not asked. */
    public Scope followed() {
        return new Scope(
                name,
                only(table -> !table.copyOnly()).tables(),
                awaited.stream().filter(next -> !next.plan().copyOnly()).toList());
    }

    /** Returns the shapes by table. */
    public Map<Long, TableShape> shapes() {
        return tablesById.values().stream().collect(Collectors.toMap(TablePlan::id, TablePlan::shape));
    }

    /** The tables that are not named keep their plans. */
    public Scope reshaped(Map<Long, TableShape> shapes) {
        return new Scope(
                name,
                tablesById.values().stream()
                        .map(table -> {
                            TableShape shape = shapes.get(table.id());
                            return shape == null ? table : table.reshaped(shape);
                        })
                        .toList(),
                awaited,
                copying);
    }

    /** Returns the scope as it is once the log is past the renames of its tables. */
    public Scope withoutNamesInLog() {
        return !hasNamesInLog()
                ? this
                : new Scope(
                        name,
                        tables().stream()
                                .map(table -> table.withFormerNames(
                                        new FormerNames(table.formerNames().stored(), List.of())))
                                .toList(),
                        awaited,
                        copying);
    }

    public boolean hasNamesInLog() {
        return tablesById.values().stream()
                .anyMatch(table -> !table.formerNames().inLog().isEmpty());
    }

    /** Returns the scope with this plan for its table, unless that is awaited. */
    public Scope replacing(TablePlan plan) {
        return new Scope(
                name,
                tablesById.values().stream()
                        .map(table -> table.id() == plan.id() ? plan : table)
                        .toList(),
                awaited,
                copying);
    }

    public boolean has(long table) {
        return tablesById.containsKey(table);
    }

    public TablePlan table(long table) {
        return requireNonNull(tablesById.get(table), "table is not in the scope");
    }

    public boolean has(TableName table) {
        return tablesByName.containsKey(table);
    }

    public TablePlan table(TableName table) {
        return requireNonNull(tablesByName.get(table), "table is not in the scope");
    }
}
