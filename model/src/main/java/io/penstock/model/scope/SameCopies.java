package io.penstock.model.scope;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Optional;

/** Finds a table's rows in a definition that has another name for it. One stored name and one copy mean the same rows. */
final class SameCopies {
    private SameCopies() {}

    static ScopeDefinition namedAsIn(ScopeDefinition stored, Scope scope) {
        ScopeDefinition named = stored;
        for (TablePlan table : scope.tables()) {
            TableName former = nameIn(stored, table.name(), table.storedName(), table.copy())
                    .orElse(null);
            if (former != null && !scope.wanted().has(former)) {
                named = named.continuingAs(
                        former, table.name(), table.formerNames().inLog());
            }
        }
        return named;
    }

    static ScopeDefinition namedAsIn(ScopeDefinition stored, ScopeDefinition other) {
        ScopeDefinition named = stored;
        for (String label : other.tableNames()) {
            TableName name = TableName.parse(label);
            TableRecord table = other.recordOf(label).orElseThrow();
            TableName former = table.isFollowed()
                    ? nameIn(stored, name, table.storedName(name), table.copy()).orElse(null)
                    : null;
            if (former != null && other.recordOf(former).isEmpty()) {
                named = named.continuingAs(former, name, List.of());
            }
        }
        return named;
    }

    /** Returns empty if the definition has had a table of today's name. */
    static Optional<TableName> nameIn(ScopeDefinition stored, TableName today, TableName storedName, long copy) {
        return stored.hasHad(today)
                ? Optional.empty()
                : stored.tableNames().stream()
                        .filter(label -> stored.recordOf(label)
                                .filter(table -> table.isKnown()
                                        && table.copy() == copy
                                        && table.storedName(TableName.parse(label))
                                                .equals(storedName))
                                .isPresent())
                        .map(TableName::parse)
                        .findFirst();
    }
}
