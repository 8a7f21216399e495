package io.penstock.sinks.sql.structure;

import io.penstock.dialects.Session;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps the ledger's entries for the types of a scope's columns. These are created and altered with the columns, since a backup has no blueprint. A {@link
 * Comparison} takes over an entry once no column has its type.
 */
public record TypeEntries(TargetDatabase database) {
    /** Runs DDL on these tables, and notes the types that it has created. */
    public <T> T record(List<TablePlan> tables, Session.Work<T> ddl) throws SQLException {
        Map<String, String> missing = database.alterer().missingTypes(tables);
        T result = ddl.run();
        if (!missing.isEmpty()) {
            missing.keySet().removeAll(database.alterer().missingTypes(tables).keySet());
            Ledger ledger = new Ledger(database);
            ledger.createIfMissing();
            ledger.put(missing.entrySet().stream()
                    .map(type -> entryOf(type.getKey(), type.getValue()))
                    .toList());
        }
        return result;
    }

    static Set<FeatureKey> keysOf(Scope scope) {
        return scope.wanted().tables().stream()
                .flatMap(table ->
                        table.output().columns().stream().flatMap(column -> table.typeDefinitions(column).stream()))
                .filter(definition -> definition.kind() == TypeDefinition.Kind.TYPE)
                .map(definition -> keyOf(definition.name()))
                .collect(Collectors.toSet());
    }

    /** A blueprint that has the type gives it the same id. */
    public static FeatureKey keyOf(String type) {
        return new FeatureKey(BuildStep.NO_TABLE, "type " + type);
    }

    private static Entry entryOf(String source, String onTarget) {
        FeatureKey key = keyOf(source);
        return new Entry(
                key,
                BuildStep.NO_TABLE,
                "the " + key.feature(),
                BuildStep.Kind.OBJECT,
                onTarget,
                "",
                Entry.Uses.NOTHING,
                "DROP TYPE IF EXISTS " + onTarget,
                Entry.State.DONE,
                true,
                0,
                null);
    }
}
