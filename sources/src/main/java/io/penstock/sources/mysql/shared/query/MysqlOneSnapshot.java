package io.penstock.sources.mysql.shared.query;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.PlainMysql;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.OneSnapshot;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** One transaction on each shard. Connections can share a snapshot only under a lock that stops all writes, so there is one reader. */
public final class MysqlOneSnapshot implements OneSnapshot {
    private final Shards shards;
    private final List<Session> sessions;
    private final Instant time;

    private MysqlOneSnapshot(Shards shards, List<TablePlan> tables) {
        this.shards = shards;
        this.sessions = shards.sessions();
        Session first = sessions.get(0);
        this.time = first.call("read the clock", () -> MysqlCatalog.clock(first));
        for (Session session : sessions) {
            session.run("take a snapshot", () -> session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT"));
        }
        for (Session session : sessions) {
            tables.forEach(table -> session.run("inspect " + table.name(), () -> lock(session, table)));
        }
    }

    /** Takes the shards over. */
    public static MysqlOneSnapshot open(Shards shards, List<TablePlan> tables) {
        try {
            return new MysqlOneSnapshot(shards, tables);
        } catch (RuntimeException e) {
            shards.close();
            throw e;
        }
    }

    @Override
    public int readers() {
        return 1;
    }

    @Override
    public Instant time() {
        return time;
    }

    @Override
    public List<Part> partsOf(Scope scope, TablePlan table) {
        return List.of((reader, rows) -> {
            if (table.isChosenByLinks()) {
                new PlainMysql(() -> sessions, () -> {}).scan(PlainTable.ofSource(scope, table), rows);
                return;
            }
            TableQuery query = new TableQuery(table, shards.charsets());
            for (Session session : sessions) {
                try {
                    query.read(session, "true", "", rows);
                } catch (SQLException e) {
                    throw TableQuery.failure(session, table, "a row", e);
                }
            }
        });
    }

    /** An orderly close would first read the rest of a result. */
    @Override
    public void close() {
        sessions.forEach(Session::abort);
        shards.close();
    }

    /** The server itself refuses to read a table that was rebuilt between the snapshot and this. */
    private static void lock(Session session, TablePlan table) throws SQLException {
        session.execute("SELECT 1 FROM %s LIMIT 1".formatted(MysqlSql.quote(table.name())));
        if (SourceTable.readAsPlanned(session, table).isEmpty()) {
            throw SourceTable.differs(table);
        }
    }
}
