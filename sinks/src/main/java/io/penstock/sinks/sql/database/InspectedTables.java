package io.penstock.sinks.sql.database;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.InspectedTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** Keeps what a connection has read of the tables from the catalog, for as long as their plans stay alike. */
public final class InspectedTables {
    private final TargetDatabase database;
    private final Map<Long, InspectedTable> byId = new HashMap<>();

    public InspectedTables(TargetDatabase database) {
        this.database = database;
    }

    public static boolean areAlike(TablePlan one, TablePlan other) {
        return one.equals(other)
                || (one.copy() == other.copy()
                        && one.output().equals(other.output())
                        && one.shape().equals(other.shape()));
    }

    public InspectedTable get(TablePlan plan) throws SQLException {
        InspectedTable known = byId.get(plan.id());
        return known != null && areAlike(known.plan(), plan) ? known : readAgain(plan);
    }

    /** Forgets a table that has been altered, by its name at the source. */
    public void forget(TableName table) {
        byId.values().removeIf(known -> known.plan().name().equals(table));
    }

    public void forgetAll() {
        byId.clear();
    }

    public InspectedTable readAgain(TablePlan plan) throws SQLException {
        InspectedTable table = database.inspect(plan);
        byId.put(plan.id(), table);
        return table;
    }
}
