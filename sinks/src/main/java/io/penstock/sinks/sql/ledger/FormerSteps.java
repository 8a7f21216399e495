package io.penstock.sinks.sql.ledger;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Entry.Uses;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The table in which earlier releases kept the steps that they had yet to take, or had left out. They kept no record of a step that was done. */
final class FormerSteps {
    private static final int FORMAT = 1;

    private final TargetDatabase database;
    private final OwnTable table;

    /** One step's place, and the id of its table. */
    record Place(int place, long table) {}

    FormerSteps(TargetDatabase database) {
        this.database = database;
        this.table = new OwnTable(database, "build", FORMAT);
    }

    boolean exist() throws SQLException {
        return table.exists();
    }

    /** Reads the steps in order. The entries' keys are not known without the tables' plans. */
    Map<Place, Entry> read() throws SQLException {
        Map<Place, Entry> steps = new LinkedHashMap<>();
        // The table is looked for each time, since a job drops it while others watch.
        if (database.exists(table.name())) {
            database.session()
                    .query(
                            table.sql("SELECT * FROM %s ORDER BY place"),
                            row -> Map.entry(new Place(row.getInt("place"), row.getLong("table_id")), toEntry(row)))
                    .forEach(step -> steps.put(step.getKey(), step.getValue()));
        }
        return steps;
    }

    /** A table that has a step was created by Penstock, and so gets all that it lacks. Only the first pending step can have been begun. */
    List<Entry> entries(List<TablePlan> tables) throws SQLException {
        Map<FeatureKey, Entry> entries = new LinkedHashMap<>();
        boolean isFirst = true;
        for (Map.Entry<Place, Entry> found : read().entrySet()) {
            Entry step = found.getValue();
            for (TablePlan plan : tables) {
                if (plan.id() != found.getKey().table()) {
                    continue;
                }
                entries.put(FeatureKey.ofTable(plan.name()), Entry.ofCreatedTable(plan.name(), step.table()));
                if (isFirst && step.state().isWork() && step.kind() != Kind.SETTING) {
                    String label = step.what().substring(0, Math.max(step.what().lastIndexOf(" of " + plan.name()), 1));
                    FeatureKey key = new FeatureKey(plan.name(), label);
                    entries.put(
                            key,
                            new Entry(
                                    key,
                                    step.table(),
                                    step.what(),
                                    mainKind(step),
                                    step.name(),
                                    "",
                                    Uses.NOTHING,
                                    "",
                                    State.PENDING,
                                    true,
                                    0,
                                    null));
                }
            }
            isFirst &= !step.state().isWork();
        }
        return List.copyOf(entries.values());
    }

    void drop() throws SQLException {
        table.drop();
    }

    private static Kind mainKind(Entry step) {
        if (step.kind() == Kind.VALIDATION) {
            return step.what().startsWith("the check ") ? Kind.CHECK : Kind.FOREIGN_KEY;
        }
        return step.kind() == Kind.UNIQUE_CONSTRAINT ? Kind.UNIQUE_INDEX : step.kind();
    }

    private Entry toEntry(ResultSet row) throws SQLException {
        table.requireFormat(row);
        Kind kind = Kind.valueOf(row.getString("kind"));
        return new Entry(
                new FeatureKey(BuildStep.NO_TABLE, row.getString("what")),
                new TableName(row.getString("table_schema"), row.getString("table_name")),
                row.getString("what"),
                kind,
                row.getString("object_name"),
                "",
                Uses.NOTHING,
                "",
                kind == Kind.LEFT_OUT ? State.LEFT_OUT : State.PENDING,
                false,
                0,
                row.getString("reason"));
    }
}
