package io.penstock.sources.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Refuses the statements in the binlog that change a captured table without row events. */
public final class StatementGuard {
    private static final int MAX_REMEMBERED = 10_000;

    private final Session session;
    private final Captured captured;
    private final Set<TableName> harmlessTables = new HashSet<>();
    private @Nullable Set<String> storedFunctions;

    public StatementGuard(Session session, Captured captured) {
        this.session = session;
        this.captured = captured;
    }

    /** Passes on the old and the new plan of a table that has got new columns. Returns whether a plan or the cascades may have changed. */
    public boolean check(LoggedStatement statement, BiConsumer<TablePlan, TablePlan> reshaped) {
        if (statement.isDataChange()) {
            session.run("inspect a logged statement's tables", () -> checkDataChange(statement));
            return false;
        }
        if (!statement.isDefinition()) {
            return false;
        }
        harmlessTables.clear();
        storedFunctions = null;
        statement.droppedDatabase().flatMap(captured::anyIn).ifPresent(table -> {
            throw ScopeDefinition.schemaChanged(table.name(), "its database was dropped");
        });
        boolean related = false;
        for (TableName name : statement.defined()) {
            TablePlan table = captured.plan(name);
            if (table != null && !statement.isHarmless(captured.describe(table).keyIndex())) {
                throw ScopeDefinition.schemaChanged(
                        table.name(), "the binlog has DDL that can change its columns or rows");
            }
            if (table != null) {
                captured.add(name, statement.addedColumns()).ifPresent(wider -> reshaped.accept(table, wider));
            }
            related |= table != null || !captured.cascadesFrom(name).isEmpty();
        }
        if (related) {
            captured.findCascades();
        }
        return related;
    }

    private void checkDataChange(LoggedStatement statement) throws SQLException {
        if (statement.isCall()) {
            if (!statement.calledFunctions().stream().allMatch(MysqlPlanner::isSystemTable)) {
                throw unlogged("a stored function");
            }
            return;
        }
        for (TableName name : statement.written()) {
            TablePlan table = captured.plan(name);
            if (table != null || !captured.cascadesFrom(name).isEmpty()) {
                throw unlogged("a change to " + (table != null ? table.name() : name));
            } else if (!harmlessTables.contains(name) && !MysqlPlanner.isSystemTable(name)) {
                requireNoSideEffect(name);
            }
        }
        if (storedFunctions == null) {
            storedFunctions = Set.copyOf(
                    session.texts(
                            "SELECT lower(concat(routine_schema, '.', routine_name)) FROM information_schema.routines WHERE routine_type = 'FUNCTION'"));
        }
        for (TableName function : statement.calledFunctions()) {
            if (!MysqlPlanner.isSystemTable(function)
                    && storedFunctions.contains((function.schema() + "." + function.name()).toLowerCase(Locale.ROOT))) {
                throw unlogged("a call of the stored function " + function);
            }
        }
    }

    private void requireNoSideEffect(TableName name) throws SQLException {
        MysqlCatalog.Table table = MysqlCatalog.find(session, name).orElse(null);
        if (table != null
                && (table.type().equals("VIEW")
                        || !MysqlCatalog.triggers(session, name).isEmpty())) {
            throw unlogged("a change to %s, which is a view or has triggers,".formatted(name));
        }
        if (table != null && captured.anyIn(name.schema()).isPresent()) {
            Grants grants = Grants.of(session);
            if (!grants.has("TRIGGER", name)) {
                throw PenstockException.fixable(
                        ErrorCode.MISSING_GRANT,
                        "Cannot go on: a change to %s was logged as a statement, and the account may not see whether it has triggers that change a captured table."
                                .formatted(name),
                        grants.sqlFor("TRIGGER", name));
            }
        }
        if (harmlessTables.size() >= MAX_REMEMBERED) {
            harmlessTables.clear();
        }
        harmlessTables.add(name);
    }

    public static PenstockException unlogged(String what) {
        return new PenstockException(
                ErrorCode.STATEMENT_LOGGED,
                "Cannot go on: %s was logged as a statement, so the binlog does not say which captured rows it changed. Keep binlog_format at ROW in every session. %s"
                        .formatted(what, PenstockException.START_OVER));
    }
}
