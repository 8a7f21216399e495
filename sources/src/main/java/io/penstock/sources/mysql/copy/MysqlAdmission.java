package io.penstock.sources.mysql.copy;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.mysql.log.Baseline;
import io.penstock.sources.mysql.log.LogNotes;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.XaTransactions;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The binlog has every table, so nothing is changed at the source.
 *
 * @param admitted the awaited tables as they were before the earliest position
 */
public record MysqlAdmission(Endpoint endpoint, List<Cascade> cascades, Baseline admitted, Position earliest)
        implements Admission {

    public static MysqlAdmission begin(Session session, Scope scope) throws SQLException {
        LogHead head = new LogHead(session);
        List<TablePlan> awaited =
                scope.awaited().stream().map(Scope.Awaited::plan).toList();
        MysqlAdmission admission = new MysqlAdmission(
                session.endpoint(),
                CascadeFinder.find(session, awaited),
                Baseline.UNKNOWN.on(head.server()).with(Baseline.beforeCopy(session, head, awaited)),
                head.now());
        if (!awaited.isEmpty()) {
            // The tables cannot join before these have ended, and only here can `status` see the wait.
            XaTransactions.await(session);
        }
        return admission;
    }

    /**
     * While a table is awaited, the log goes back to every XA transaction that is still prepared, and so reads its rows by the new
     * plans. That must not take it to before the earliest position, and one that it passed earlier as empty must have ended.
     */
    @Override
    public boolean isReadyAt(LogStart reached) {
        LogNotes notes = LogNotes.parse(reached.notes());
        return notes.emptyXa().isEmpty() && notes.restart().position().contains(earliest);
    }

    @Override
    public Optional<String> joinAt(LogStart reached, List<TablePlan> tables) {
        if (!isReadyAt(reached) || !areAsPlanned(tables)) {
            return Optional.empty();
        }
        LogNotes notes = LogNotes.parse(reached.notes());
        Map<Long, Baseline.Table> joining = new HashMap<>(admitted.tables());
        joining.keySet().retainAll(tables.stream().map(TablePlan::id).collect(Collectors.toSet()));
        return Optional.of(new LogNotes(
                        notes.database(),
                        notes.restart(),
                        notes.settled(),
                        notes.emptyXa(),
                        Cascade.union(notes.cascades(), cascades),
                        tables.isEmpty()
                                ? notes.baseline()
                                : notes.baseline().on(admitted.server()).with(joining))
                .text());
    }

    /** Returns false while one of the tables is locked. Any that has changed is outdated. */
    private boolean areAsPlanned(List<TablePlan> tables) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            try {
                // One second is the shortest wait that MySQL takes.
                session.set("lock_wait_timeout", "1");
                if (!new LogHead(session).server().equals(admitted.server())) {
                    Outdating.all(
                            ErrorCode.SCHEMA_CHANGED,
                            tables,
                            "another server has taken over since its copy was planned");
                }
                SourceTable.requireAsPlanned(session, tables);
                return true;
            } catch (SQLException e) {
                if (MysqlErrors.is(e, MysqlErrors.LOCK_WAIT_TIMEOUT)) {
                    return false;
                }
                throw session.failure("read the catalog", e);
            }
        }
    }
}
