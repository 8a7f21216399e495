package io.penstock.sources.mysql;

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
import java.util.List;

/** The binlog has every table, so nothing is changed at the source. */
record MysqlAdmission(Endpoint endpoint, List<Cascade> cascades, Position earliest) implements Admission {
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(15);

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
        return tables.isEmpty()
                ? notes
                : new LogNotes(
                                before.database(),
                                before.restart(),
                                before.settled(),
                                List.of(),
                                Cascade.union(before.cascades(), cascades))
                        .text();
    }
}
