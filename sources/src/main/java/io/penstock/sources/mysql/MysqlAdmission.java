package io.penstock.sources.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlConnector;
import io.penstock.model.Deadline;
import io.penstock.model.Endpoint;
import io.penstock.model.Position;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.Refusals;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The binlog has every table, so nothing is changed at the source. */
final class MysqlAdmission implements Admission {
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(15);

    private final Endpoint endpoint;
    private final List<Cascade> cascades;
    private final Position earliest;
    // The tables as they were before their rows were read.
    private Baseline copied = Baseline.UNKNOWN;

    private MysqlAdmission(Endpoint endpoint, List<Cascade> cascades, Position earliest) {
        this.endpoint = endpoint;
        this.cascades = cascades;
        this.earliest = earliest;
    }

    static MysqlAdmission begin(Session session, Scope scope) throws SQLException {
        LogHead head = new LogHead(session);
        if (!scope.isWhole()) {
            // The log may have passed their rows by, as nothing to us.
            head.awaitPreparedXa();
        }
        return new MysqlAdmission(
                session.endpoint(),
                CascadeFinder.find(
                        session,
                        scope.awaited().stream().map(Scope.Awaited::plan).toList()),
                head.now());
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
            head.awaitPreparedXa();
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
