package io.penstock.tests.simulation;

import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.Origins;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The plans by which the model's log is read, as its DDL changes them. */
final class ModelColumns {
    private final ModelDatabase database;
    private final Map<String, TablePlan> plans = new TreeMap<>();

    ModelColumns(ModelDatabase database, Scope scope) {
        this.database = database;
        scope.tables().forEach(table -> plans.put(ModelNames.tableOf(table), table));
    }

    /** Null for a table that is not followed. */
    TablePlan planOf(String table) {
        return plans.get(table);
    }

    /** Tells of altered columns ahead of their place in the log, as the reader does on Postgres. */
    void lookAtCatalog(LogReader.Listener listener) {
        for (TablePlan plan : List.copyOf(plans.values())) {
            ModelTable today = database.table(ModelNames.tableOf(plan), database.head());
            Alteration alteration = between(plan, plan.origins(), today);
            if (!plan.copyOnly() && today.hasRevisionOf(plan) && !onlyAddsEmptyColumns(plan, alteration)) {
                alter(plan, alteration, listener);
                listener.raiseHorizon(new ModelPosition(database.head()));
            }
        }
    }

    /** The log has come to DDL that changes no value. */
    void meet(ModelTable before, ModelTable after, LogReader.Listener listener) {
        if (database.numbersColumns) {
            lookAtCatalog(listener);
        }
        TablePlan plan = plans.get(after.name());
        boolean isAsBefore = before.isExactlyAsPlanned(plan)
                && (!database.numbersColumns || before.origins().equals(plan.origins()));
        Alteration alteration = between(plan, before.origins(), after);
        if (isAsBefore && onlyAddsEmptyColumns(plan, alteration)) {
            TablePlan wider = plan.withColumns(after.describe(), Map.of())
                    .withOrigins(alteration.origins().orElse(plan.origins()));
            plans.put(after.name(), wider);
            listener.reshape(wider);
        } else if (isAsBefore && !database.numbersColumns) {
            alter(plan, alteration, listener);
        } else if (!database.numbersColumns
                || !database.table(after.name(), database.head()).hasRevisionOf(plan)) {
            throw ScopeDefinition.schemaChanged(plan.name(), "its plan does not fit the log");
        }
    }

    /** A row of the table as it was then, or null, under the plan's names. */
    Map<String, String> asPlanned(ModelTable then, Map<String, String> row) {
        TablePlan plan = plans.get(then.name());
        if (row == null || !database.numbersColumns) {
            return row;
        }
        Map<String, String> values = new TreeMap<>(row);
        plan.origins().columns().forEach((column, number) -> {
            String old = then.nameOf(number);
            values.compute(
                    column, (same, any) -> old == null ? plan.history().fills().get(column) : row.get(old));
        });
        return values;
    }

    private void alter(TablePlan plan, Alteration alteration, LogReader.Listener listener) {
        TablePlan altered = alteration.applyTo(plan);
        plans.put(ModelNames.tableOf(plan), altered);
        listener.alter(altered, alteration);
    }

    private Alteration between(TablePlan plan, Origins numbers, ModelTable after) {
        Map<String, String> renames = new TreeMap<>();
        numbers.columns().forEach((column, number) -> {
            String now = after.nameOf(number);
            if (!column.equals(now)) {
                renames.put(column, now == null ? Renaming.GONE : now);
            }
        });
        Map<String, String> fills = new TreeMap<>();
        after.loose().forEach((column, loose) -> {
            if (loose.fill() != null && !numbers.columns().containsValue(after.originOf(column))) {
                fills.put(column, loose.fill());
            }
        });
        return new Alteration(
                after.describe(),
                renames,
                fills,
                Map.of(),
                database.numbersColumns ? after.origins() : Origins.UNKNOWN);
    }

    private static boolean onlyAddsEmptyColumns(TablePlan plan, Alteration alteration) {
        return alteration.renames().isEmpty()
                && alteration.fills().isEmpty()
                && alteration.columns().containsAll(plan.source().columns());
    }
}
