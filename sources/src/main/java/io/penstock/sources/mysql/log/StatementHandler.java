package io.penstock.sources.mysql.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CatalogProof;
import io.penstock.sources.mysql.shared.statement.LoggedRenames;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import io.penstock.sources.mysql.shared.statement.StatementGuard;
import java.util.List;

/** Acts on the statements in the binlog that are new to the reader, but for those that steer transactions. */
final class StatementHandler {
    private final Session session;
    private final CapturedTables captured;
    private final CatalogProof proof;
    private final ReplacedTables replaced;
    private final StatementGuard definitions;
    private final DataChangeGuard dataChanges;

    StatementHandler(
            Session session, CapturedTables captured, LogAhead ahead, CatalogProof proof, ReplacedTables replaced) {
        this.session = session;
        this.captured = captured;
        this.proof = proof;
        this.replaced = replaced;
        this.definitions = new StatementGuard(session, captured);
        this.dataChanges = new DataChangeGuard(session, captured, ahead);
    }

    /** Returns whether a plan or the cascades may have changed. */
    boolean handle(QueryEvent query, LoggedStatement statement, LogReader.Listener listener) {
        if (captured.mayBeRestructuredBy(statement)) {
            listener.restructure();
        }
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
        boolean changed = definitions.check(
                statement,
                table -> captured.alter(
                        table, proof.follow(table, table.source(), statement).step(), listener));
        // The DROP of a temporary table says so in its text.
        if (!query.mayBeTemporary() || statement.dropsFirst()) {
            LoggedRenames.passOn(statement, captured, listener);
        }
        return changed;
    }
}
