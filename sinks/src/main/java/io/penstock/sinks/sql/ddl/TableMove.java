package io.penstock.sinks.sql.ddl;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.OtherNames;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.OnTarget;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table of ours that has got another name, at the source or by an edit to its {@code rename}.
 *
 * @param former its name at the source, as the target has stored it
 * @param from where it is on the target, and {@code to} where it belongs. They are the same if {@code rename} makes up for the source's new name
 * @param keepsRows whether it goes on without a new copy
 */
public record TableMove(TablePlan table, TableName former, TableName from, TableName to, boolean keepsRows) {
    /** Refuses an edit to {@code schemas}, by which types, sequences and functions would have to move too. */
    public static List<TableMove> among(
            List<TablePlan> tables, ScopeDefinition stored, Scope scope, TargetDatabase database) throws SQLException {
        boolean anyHasLeft = !stored.leftBy(scope).isEmpty();
        List<TableMove> moves = new ArrayList<>();
        for (TablePlan table : tables) {
            TableName former = stored.hasHad(table.name())
                    ? table.name()
                    : anyHasLeft ? stored.formerNameOf(table, scope).orElse(null) : null;
            if (former == null) {
                continue;
            }
            requireSameSchemas(stored.recordOf(former).orElseThrow().otherNames(), table);
            TableMove move = new TableMove(
                    table,
                    former,
                    database.spell(stored.targetNameOf(former), table),
                    database.nameOf(table),
                    stored.recordOf(former).orElseThrow().isOfCopy(table.copy()) && scope.has(table.name()));
            // A table that is copied again can as well go into one that the user has made for it.
            boolean isNew = !move.isEdit() && !move.keepsRows && move.isBlocked(database);
            if (!isNew && (!move.isEdit() || !move.from.equals(move.to))) {
                moves.add(move);
            }
        }
        return moves;
    }

    boolean isEdit() {
        return former.equals(table.name());
    }

    /** Returns whether the target's table is still to be renamed. Where DDL commits, a crash can come between that and its record. */
    boolean isDue(TargetDatabase database) throws SQLException {
        return !from.equals(to) && database.exists(from) && !database.exists(to);
    }

    /** Returns the table as the target has it now. */
    public TablePlan asFound(TargetDatabase database) throws SQLException {
        OnTarget wanted = table.onTarget();
        return isDue(database)
                ? table.onTarget(
                        new OnTarget(from.schema(), from.name(), wanted.schemas(), wanted.types(), wanted.timeZone()))
                : table;
    }

    /** Refuses a move that would make another table ours. */
    public void requireRoom(TargetDatabase database) throws SQLException {
        if (from.equals(to)) {
            return;
        }
        TargetRefusals.requireNotOwn(table, to, database.ownTable(""));
        database.alterer().requireUsableName(table);
        TargetRefusals.requireUnshared(table, database.tablesOfOthers(List.of(table)));
        if (isBlocked(database)) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    "Cannot rename the target's table %s to %s: there is one of that name. Rename or drop that one, or give %s another `rename`."
                            .formatted(from, to, table.name()));
        } else if ((isEdit() || keepsRows)
                && !database.exists(from)
                && HeldRows.count(database, table, 1) > 0
                && !new TableStamps(database).fits(former, to)) {
            throw new PenstockException(
                    ErrorCode.TARGET_NOT_EMPTY,
                    "Cannot write %s to the target's table %s: its rows were in %s, which is gone, and nothing shows that this is the same table. Empty it, and its rows are copied again."
                            .formatted(table.name(), to, from));
        }
    }

    /** Words the move for people, or returns empty if the target's table keeps its name. */
    public Optional<String> describe() {
        return Optional.of("Target: rename the table %s to %s".formatted(from, to))
                .filter(any -> !from.equals(to));
    }

    /** A server may take both names for the same, whatever their case. */
    private boolean isBlocked(TargetDatabase database) throws SQLException {
        return !from.equals(to)
                && database.exists(from)
                && database.exists(to)
                && !database.identity(to).equals(database.identity(from));
    }

    private static void requireSameSchemas(OtherNames inUse, TablePlan table) {
        for (String schema : table.schemasUsed()) {
            String wanted = table.onTarget().schemaOf(schema);
            if (!inUse.schemaOf(schema).equals(wanted)) {
                throw new PenstockException(
                        ErrorCode.PIPELINE_CHANGED,
                        "Cannot go on with %s: it was written to %s on the target, and `schemas` now says %s. Undo that edit. To fill the other schema, give its scope or its pipeline a new name."
                                .formatted(table.name(), label(inUse.schemaOf(schema)), label(wanted)));
            }
        }
    }

    private static String label(String schema) {
        return schema.isEmpty() ? "the default schema" : schema;
    }
}
