package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.catalog.StoredFunctions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Refuses the DDL in the binlog that changes a captured table without row events. */
public final class StatementGuard {
    private final Session session;
    private final CapturedTables captured;

    public StatementGuard(Session session, CapturedTables captured) {
        this.session = session;
        this.captured = captured;
    }

    /** Has each captured table that DDL names followed through it. Returns whether a plan or the cascades may have changed. */
    public boolean check(LoggedStatement statement, Consumer<TablePlan> follow) {
        if (!statement.isDefinition()) {
            return false;
        }
        statement
                .droppedFunction()
                .ifPresent(function -> Outdating.all(
                        ErrorCode.SCHEMA_CHANGED,
                        session.call(
                                "inspect the stored functions",
                                () -> StoredFunctions.affected(session, captured.plans(), function)),
                        "the function %s, which its filter can reach, was dropped or replaced".formatted(function)));
        statement.droppedDatabase().flatMap(captured::anyIn).ifPresent(table -> {
            throw ScopeDefinition.schemaChanged(table.name(), "its database was dropped");
        });
        boolean related = false;
        // Two of the names can be those of one renamed table.
        Set<Long> followed = new HashSet<>();
        for (TableName name : statement.defined()) {
            TablePlan table = captured.plan(name);
            if (table != null && followed.add(table.id())) {
                follow.accept(table);
            }
            related |= table != null || !captured.cascadesFrom(name).isEmpty();
        }
        if (related) {
            boolean onlyRenames = !statement.moves().isEmpty()
                    && statement.defined().stream()
                            .map(captured::plan)
                            .allMatch(table -> table != null && captured.keepsRows(statement, table));
            boolean keepsColumns = (statement.keepsRows() || onlyRenames) && !statement.altersColumns();
            captured.findCascades(keepsColumns ? List.of() : statement.defined());
        }
        return related;
    }

    public static PenstockException unlogged(String what) {
        return new PenstockException(
                ErrorCode.STATEMENT_LOGGED,
                "Cannot go on: %s was logged as a statement, so the binlog does not say which captured rows it changed. Keep binlog_format at ROW in every session. %s"
                        .formatted(what, PenstockException.START_OVER));
    }
}
