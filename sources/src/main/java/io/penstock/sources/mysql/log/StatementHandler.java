package io.penstock.sources.mysql.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.LoggedRenames;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import io.penstock.sources.mysql.shared.statement.StatementGuard;
import java.util.List;
import java.util.Set;

/** Acts on the statements in the binlog that are new to the reader, but for those that steer transactions. */
final class StatementHandler {
    /** Row events show nothing of these types' character sets and labels. */
    private static final Set<Family> STRINGS =
            Set.of(Family.TEXT, Family.BYTES, Family.ENUM, Family.SET, Family.UUID, Family.INET);

    private final Session session;
    private final CapturedTables captured;
    private final LogAhead ahead;
    private final ReplacedTables replaced;
    private final StatementGuard definitions;
    private final DataChangeGuard dataChanges;

    StatementHandler(Session session, CapturedTables captured, LogAhead ahead, ReplacedTables replaced) {
        this.session = session;
        this.captured = captured;
        this.ahead = ahead;
        this.replaced = replaced;
        this.definitions = new StatementGuard(session, captured);
        this.dataChanges = new DataChangeGuard(session, captured, ahead);
    }

    /** Returns whether a plan or the cascades may have changed. */
    boolean handle(QueryEvent query, LoggedStatement statement, LogReader.Listener listener) {
        statement
                .dataChange()
                .ifPresent(change -> session.run(
                        "inspect a logged statement's tables",
                        () -> dataChanges.check(change, query.accessedDatabases())));
        if (statement.isDefinition()) {
            dataChanges.forget();
        }
        List<TablePlan> named = captured.namedBy(statement).stream()
                .map(name -> requireNonNull(captured.plan(name)))
                .toList();
        if (query.mayBeTemporary() && (statement.truncated().isPresent() || statement.startsWith("ALTER"))) {
            Outdating.all(
                    ErrorCode.STATEMENT_LOGGED,
                    named,
                    "the binlog has a statement that is about either it or a temporary table of its name");
        }
        named.forEach(table -> replaced.logged(table, query.endSeconds()));
        statement.truncated().map(captured::plan).ifPresent(listener::truncate);
        boolean changed = definitions.check(statement, (before, after) -> {
            requireStillAsAdded(statement.defined().get(0), before, after);
            listener.reshape(after);
        });
        // The DROP of a temporary table says so in its text.
        if (!query.mayBeTemporary() || statement.dropsFirst()) {
            LoggedRenames.passOn(statement, captured, listener);
        }
        return changed;
    }

    /** A new column's type is read from the catalog, which is newer than the statement. */
    private void requireStillAsAdded(TableName name, TablePlan before, TablePlan after) {
        if (after.source().columns().stream()
                .anyMatch(column -> !before.source().columns().contains(column)
                        && STRINGS.contains(MysqlType.of(column).family()))) {
            ahead.readToEnd();
            if (ahead.redefines(name)) {
                throw ScopeDefinition.schemaChanged(
                        after.name(), "it got a column, and later DDL can have changed that column's character set");
            }
        }
    }
}
