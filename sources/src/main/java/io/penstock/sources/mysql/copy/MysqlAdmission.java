package io.penstock.sources.mysql.copy;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.Deadline;
import io.penstock.model.Endpoint;
import io.penstock.model.ErrorCode;
import io.penstock.model.Position;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.Refusals;
import io.penstock.sources.mysql.log.Baseline;
import io.penstock.sources.mysql.log.LogNotes;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.XaTransactions;
import io.penstock.sources.mysql.shared.query.MysqlChunkReader;
import io.penstock.sources.mysql.shared.query.Shards;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The binlog has every table, so nothing is changed at the source. */
public final class MysqlAdmission implements Admission {
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(15);

    private final Endpoint endpoint;
    private final List<Cascade> cascades;
    private final Position earliest;
    // The tables as they were before the earliest position.
    private final Baseline admitted;
    private Baseline copied = Baseline.UNKNOWN;

    private MysqlAdmission(Endpoint endpoint, List<Cascade> cascades, Baseline admitted, Position earliest) {
        this.endpoint = endpoint;
        this.cascades = cascades;
        this.admitted = admitted;
        this.earliest = earliest;
    }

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

    /** False while one of them is locked. Any that has changed is outdated. */
    private boolean areAsPlanned(List<TablePlan> tables) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            try {
                // It is the shortest wait that MySQL takes.
                session.set("lock_wait_timeout", "1");
                if (!new LogHead(session).server().equals(admitted.server())) {
                    Outdating.all(
                            ErrorCode.SCHEMA_CHANGED,
                            tables,
                            "another server has taken over since its copy was planned");
                }
                for (TablePlan table : tables) {
                    SourceTable.requireAsPlanned(session, table);
                }
                return true;
            } catch (SQLException e) {
                if (MysqlErrors.is(e, MysqlErrors.LOCK_WAIT_TIMEOUT)) {
                    return false;
                }
                throw session.failure("read the catalog", e);
            }
        }
    }

    @Override
    public Position earliest() {
        return earliest;
    }

    @Override
    public ChunkReader openReader(Position reached, List<TablePlan> tables) {
        Session session = MysqlConnector.readOnly(endpoint);
        return session.handTo("wait for commits to show", () -> {
            LogHead head = new LogHead(session);
            Deadline deadline = Deadline.after(VISIBILITY_WAIT);
            while (!head.visible().contains(reached)) {
                if (!deadline.pause()) {
                    throw Refusals.invisibleCommit(endpoint);
                }
            }
            XaTransactions.await(session);
            copied = Baseline.UNKNOWN.on(head.server()).with(Baseline.beforeCopy(session, head, tables));
            return new MysqlChunkReader(Shards.only(session));
        });
    }

    @Override
    public Position horizon() {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            return session.call("read the log's position", () -> new LogHead(session).now());
        }
    }

    /** An XA transaction that seemed empty and is still prepared may have rows of these tables. Forgotten, it is refused at its commit. */
    @Override
    public String join(String notes, List<TablePlan> tables) {
        try (Session session = MysqlConnector.readOnly(endpoint)) {
            tables.forEach(table ->
                    session.call("inspect " + table.name(), () -> SourceTable.requireAsPlanned(session, table)));
        }
        LogNotes before = LogNotes.parse(notes);
        Map<Long, Baseline.Table> joining = new HashMap<>(copied.tables());
        joining.keySet().retainAll(tables.stream().map(TablePlan::id).collect(Collectors.toSet()));
        return tables.isEmpty()
                ? notes
                : new LogNotes(
                                before.database(),
                                before.restart(),
                                before.settled(),
                                List.of(),
                                Cascade.union(before.cascades(), cascades),
                                before.baseline().on(copied.server()).with(joining))
                        .text();
    }
}
