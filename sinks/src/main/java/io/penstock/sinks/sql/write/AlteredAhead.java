package io.penstock.sinks.sql.write;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tables that have been altered further than the log has come since a restart. They cannot be written by its plans, and as a rule need not be: the target has
 * every transaction up to that DDL. One that must be written all the same is copied again.
 */
final class AlteredAhead {
    /** This reason follows the word "because". */
    static final String REASON = "the target's table was altered ahead of the source's log";

    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final TargetDatabase database;
    private final InspectedTables tables;
    private final Map<Long, TablePlan> recorded = new HashMap<>();
    // The owner of these tables has made the change, or a crash has come between our DDL and its record.
    private final Map<Long, TablePlan> unrecorded = new HashMap<>();
    private @Nullable String position;
    private @Nullable Deadline patience;

    AlteredAhead(TargetDatabase database, InspectedTables tables) {
        this.database = database;
        this.tables = tables;
    }

    /**
     * Takes note of new plans, and returns the tables that can be written from now on.
     *
     * @param unseen those that the writer has not written yet
     */
    List<TablePlan> follow(Scope scope, ScopeDefinition stored, List<TablePlan> unseen) throws SQLException {
        List<TablePlan> candidates = scope.tables().stream()
                .filter(table -> has(table) || unseen.contains(table))
                .toList();
        recorded.clear();
        unrecorded.clear();
        List<TablePlan> writable = new ArrayList<>();
        for (TablePlan table : candidates) {
            // A column that was added empty is no obstacle, since older rows leave it so.
            if (stored.isAheadOf(table)
                    && !stored.recordOf(table.name()).orElseThrow().history().equals(table.history())) {
                recorded.put(table.id(), table);
            } else if (!scope.isCopying(table.id()) && lacksColumn(table)) {
                unrecorded.put(table.id(), table);
            } else {
                writable.add(table);
            }
        }
        return writable;
    }

    boolean has(TablePlan table) {
        return recorded.containsKey(table.id()) || unrecorded.containsKey(table.id());
    }

    boolean isEmpty() {
        return recorded.isEmpty() && unrecorded.isEmpty();
    }

    /** This is called at each commit. The DDL that a table has got without a record must come soon in the log, though other tables' transactions may come first. */
    Optional<TablePlan> unexplainedAt(String reached) {
        position = position == null ? reached : position;
        if (reached.equals(position) || unrecorded.isEmpty()) {
            patience = null;
            return Optional.empty();
        }
        patience = patience == null ? Deadline.after(PATIENCE) : patience;
        return patience.hasPassed() ? unrecorded.values().stream().findFirst() : Optional.empty();
    }

    private boolean lacksColumn(TablePlan table) throws SQLException {
        try {
            tables.get(table);
            return false;
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.TARGET_SHAPE
                    || database.plain().columns(database.nameOf(table)).stream()
                            .map(Column::name)
                            .toList()
                            .containsAll(table.output().columnNames())) {
                throw e;
            }
            return true;
        }
    }
}
