package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.log.PgOutputDecoder.Relation;
import io.penstock.sources.postgres.log.PgOutputDecoder.RelationColumn;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.table.TableColumns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which columns each table has at the place in the log that is being read. The catalog is ahead of that, and does not say where DDL came. So a new empty column is
 * taken in with the first row that has it, or else where the catalog was seen to have it. Any other alteration is taken in at once: queries can then ask for the
 * columns by today's names, and the log's older rows are read as {@link OlderRelation}s.
 */
final class ColumnTracker {
    /**
     * A table's new plan.
     *
     * @param alteration null if it has only gained empty columns, or lost a NOT NULL
     */
    record Reshaped(TablePlan plan, @Nullable Alteration alteration) {}

    private record Awaited(TableColumns columns, long seenAtLsn) {}

    private final Map<Long, TableColumns> inForce = new HashMap<>();
    private final Map<Long, Awaited> awaited = new HashMap<>();
    private final List<Reshaped> reshaped = new ArrayList<>();

    boolean knows(TablePlan table) {
        return inForce.containsKey(table.id());
    }

    TableColumns of(TablePlan table) {
        return requireNonNull(inForce.get(table.id()));
    }

    /** Returns the plan as far as the log has come. */
    TablePlan planOf(TablePlan table) {
        return knows(table) ? of(table).plan() : table;
    }

    /** Takes in an alteration that the catalog watch has vouched for, and the columns that it leaves. */
    void alter(TableColumns after, Alteration alteration) {
        inForce.put(after.plan().id(), after);
        awaited.remove(after.plan().id());
        reshaped.add(new Reshaped(after.plan(), alteration));
    }

    /** Takes in the columns that the catalog watch has vouched for, of which any new ones are empty. */
    void grow(Session session, TablePlan table, TableColumns newest) throws SQLException {
        TablePlan plan = planOf(table);
        int known = plan.source().columns().size();
        putInForce(plan, newest.first(known));
        if (newest.attributes().size() > known) {
            awaited.put(table.id(), new Awaited(newest, PostgresPosition.readableEnd(session)));
        }
    }

    /** Takes in the new columns that the relation's rows have. */
    void meet(TablePlan table, Relation relation) {
        Awaited next = awaited.get(table.id());
        if (next != null) {
            List<String> names = next.columns().plan().source().columnNames();
            int count = relation.columns().stream()
                            .map(RelationColumn::name)
                            .mapToInt(names::indexOf)
                            .max()
                            .orElse(0)
                    + 1;
            if (count > of(table).attributes().size()) {
                putInForce(of(table).plan(), next.columns().first(count));
            }
            if (count == names.size()) {
                awaited.remove(table.id());
            } else if (RelationLayout.hasUnknownColumns(of(table).plan(), relation)) {
                throw ScopeDefinition.schemaChanged(
                        table.name(), "the log has a column that it does not have now, which may have been renamed");
            }
        }
    }

    /** Returns whether a new column waits for nothing but a commit after this position. */
    boolean isDueAfter(long lsn) {
        return !awaited.isEmpty() && awaited.values().stream().anyMatch(next -> next.seenAtLsn() <= lsn);
    }

    void reach(long lsn) {
        for (Awaited next : isDueAfter(lsn) ? List.copyOf(awaited.values()) : List.<Awaited>of()) {
            if (next.seenAtLsn() <= lsn) {
                putInForce(of(next.columns().plan()).plan(), next.columns());
                awaited.remove(next.columns().plan().id());
            }
        }
    }

    /** Returns the new plans since the last call. Every layout from before them is out of date. */
    List<Reshaped> takeReshaped() {
        List<Reshaped> taken = List.copyOf(reshaped);
        reshaped.clear();
        return taken;
    }

    private void putInForce(TablePlan before, TableColumns after) {
        boolean same = after.plan().shape().equals(before.shape());
        inForce.put(before.id(), same ? new TableColumns(before, after.attributes()) : after);
        if (!same) {
            reshaped.add(new Reshaped(after.plan(), null));
        }
    }
}
