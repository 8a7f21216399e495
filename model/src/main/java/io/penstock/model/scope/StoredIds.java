package io.penstock.model.scope;

import io.penstock.model.table.Family;
import io.penstock.model.table.FormerNames;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Gives plans that were made from a catalog the ids that their tables have kept through renames. */
public final class StoredIds {
    private static final String DISPUTED = "its scopes have stored it under different names";

    private StoredIds() {}

    /** The scope must await nothing. */
    public static Scope giveTo(Scope today, ScopeDefinition known) {
        Map<TableName, TableName> stored = known.storedNames();
        if (stored.entrySet().stream().allMatch(table -> table.getKey().equals(table.getValue()))) {
            return today;
        }
        stored.keySet().removeIf(name -> !known.hasHad(name));
        Set<TableName> taken = new HashSet<>(stored.values());
        today.tables().forEach(table -> assign(table.name(), table.name(), stored, taken));
        return new Scope(
                today.name(),
                today.tables().stream().map(storing(today, stored)).toList());
    }

    /** The log is read once, so all scopes need one id for each table. An awaited table takes it from those that follow it. */
    public static Scopes reconcile(Scopes scopes) {
        if (scopes.all().stream()
                .flatMap(scope -> scope.wanted().tables().stream())
                .allMatch(table -> table.storedName().equals(table.name()))) {
            return scopes;
        }
        Map<TableName, TableName> stored = new HashMap<>();
        Set<TableName> taken = new HashSet<>();
        Scopes agreed = scopes.map(index -> {
            Scope scope = scopes.get(index);
            for (TablePlan table : scopes.get(index).tables()) {
                if (!assign(table.name(), table.storedName(), stored, taken).equals(table.storedName())) {
                    scope = scope.awaiting(table.id(), DISPUTED);
                }
            }
            return scope;
        });
        agreed.all().stream()
                .flatMap(scope -> scope.awaited().stream())
                .forEach(next -> assign(next.plan().name(), next.plan().storedName(), stored, taken));
        return agreed.map(
                index -> agreed.get(index).replanned(storing(agreed.get(index).wanted(), stored)));
    }

    private static TableName assign(
            TableName table, TableName wanted, Map<TableName, TableName> stored, Set<TableName> taken) {
        TableName name = stored.computeIfAbsent(table, any -> FormerNames.freeFor(wanted, taken));
        taken.add(name);
        return name;
    }

    /** A cascade can start from a table that the scope does not have, which goes by its own name. */
    private static UnaryOperator<TablePlan> storing(Scope scope, Map<TableName, TableName> stored) {
        UnaryOperator<TableName> names = name -> scope.has(name) ? stored.getOrDefault(name, name) : name;
        Map<Family, Family> families = new HashMap<>();
        return table -> {
            TablePlan named = table.withFormerNames(FormerNames.of(table.name(), names.apply(table.name()), List.of()));
            Membership links = table.membership();
            return links == null
                    ? named
                    : named.linked(links.in(families.computeIfAbsent(links.family(), own -> own.storedAs(names))));
        };
    }
}
