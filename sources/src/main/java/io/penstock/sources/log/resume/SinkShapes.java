package io.penstock.sources.log.resume;

import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.state.LogState;
import java.util.ArrayList;
import java.util.List;

/**
 * The tables that a sink has with later columns than the checkpoint. It keeps those until the log comes to them again. Where the catalog is the only witness of DDL,
 * and has moved on since, the log may never do that, and the table is then copied again.
 */
public final class SinkShapes {
    /** @param seenBy contains all that an earlier run can have read */
    private record Ahead(int scope, long table, TableRecord record, Position seenBy) {}

    private final List<Ahead> tables = new ArrayList<>();

    /** This is called for each of a scope's sinks, once it is fenced. */
    public void note(int scope, Scope plans, ScopeDefinition sink, Position seenBy) {
        plans.tables().stream()
                .filter(sink::isAheadOf)
                .forEach(table -> tables.add(
                        new Ahead(scope, table.id(), sink.recordOf(table.name()).orElseThrow(), seenBy)));
    }

    /** Throws if a table is outdated. It is called before the sinks are told of the state. */
    public void requireReachable(LogState next) {
        tables.removeIf(ahead -> isSettled(ahead, next));
    }

    private static boolean isSettled(Ahead ahead, LogState next) {
        Scope scope = next.scopes().get(ahead.scope());
        if (!scope.has(ahead.table())) {
            return true;
        }
        TablePlan table = scope.table(ahead.table());
        TableRecord ours =
                next.state(ahead.scope()).definition().recordOf(table.name()).orElseThrow();
        if (table.copy() != ahead.record().copy() || ahead.record().leadsTo(ours)) {
            return true;
        } else if (!ours.leadsTo(ahead.record())
                || (next.position().contains(ahead.seenBy()) && !ahead.seenBy().contains(next.position()))) {
            throw ScopeDefinition.schemaChanged(
                    table.name(), "its columns were altered again while the job was restarting");
        }
        return false;
    }
}
