package io.penstock.sinks.sql.ddl;

import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.TypeUses;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.structure.Clearance;
import io.penstock.sinks.sql.structure.TypeEntries;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Answers from the ledger and from the scope.
 *
 * @param recopied the tables that are about to be copied, beside those that the scope awaits
 */
record ScopeTypeUses(TargetDatabase database, ScopeDefinition stored, Scope scope, List<TablePlan> recopied)
        implements TypeUses {
    @Override
    public boolean isOurs(String type) throws SQLException {
        return new Ledger(database)
                .find(TypeEntries.keyOf(type))
                .filter(Entry::owned)
                .isPresent();
    }

    @Override
    public boolean awaitsRows(TableName onTarget, String column) {
        return Stream.concat(recopied.stream(), scope.awaited().stream().map(Scope.Awaited::plan))
                .filter(table -> database.nameOf(table).equals(onTarget))
                .anyMatch(table -> table.output().columnNames().contains(column)
                        || stored.recordOf(table.name())
                                .filter(before -> before.deliveredNames().contains(column))
                                .isPresent());
    }

    @Override
    public void release(String type) throws SQLException {
        new Clearance(database).releaseType(type, scope);
    }
}
