package io.penstock.sources.postgres.copy;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.postgres.CopyText;
import io.penstock.dialects.postgres.PlainPostgres;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.OneSnapshot;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** An exported snapshot, which several connections read with COPY. A large table is cut by its pages, which takes no key and no index. */
public final class PostgresOneSnapshot implements OneSnapshot {
    private static final long PAGES_PER_PART = 4096;
    private static final int MAX_PARTS = 256;

    // A row's place can be read only with a grant on the whole table, and only a heap has pages.
    private static final String PAGES = """
            SELECT CASE WHEN has_table_privilege(?::regclass::oid, 'SELECT') AND bool_and(relkind = 'p' OR amname IS NOT DISTINCT FROM 'heap')
                        THEN max(pg_relation_size(c.oid)) / current_setting('block_size')::int ELSE 0 END
            FROM pg_class c LEFT JOIN pg_am a ON a.oid = relam
            WHERE c.oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass))
            """;

    private final List<Session> sessions;
    private final Instant time;

    private PostgresOneSnapshot(List<Session> sessions, Instant time) {
        this.sessions = sessions;
        this.time = time;
    }

    /** The tables are locked first, because a snapshot sees no rows in one that is truncated or rewritten after it. */
    public static PostgresOneSnapshot open(Endpoint endpoint, List<TablePlan> tables, int readers) {
        List<Session> sessions = new ArrayList<>();
        try (Session leader = PostgresConnector.readOnly(endpoint)) {
            while (sessions.size() < readers) {
                sessions.add(PostgresConnector.readOnly(endpoint));
            }
            return leader.call("take a snapshot", () -> {
                begin(leader, "READ COMMITTED");
                lock(leader, tables);
                PlanCheck plans = new PlanCheck(leader);
                for (TablePlan table : tables) {
                    plans.require(table);
                }
                Map.Entry<String, Instant> exported = leader.queryOne(
                        "SELECT pg_catalog.pg_export_snapshot(), pg_catalog.statement_timestamp()",
                        row -> Map.entry(row.getString(1), row.getTimestamp(2).toInstant()));
                for (Session session : sessions) {
                    begin(session, "REPEATABLE READ");
                    session.execute("SET TRANSACTION SNAPSHOT " + PostgresSql.literal(exported.getKey()));
                    lock(session, tables);
                }
                return new PostgresOneSnapshot(sessions, exported.getValue());
            });
        } catch (RuntimeException e) {
            sessions.forEach(Session::close);
            throw e;
        }
    }

    @Override
    public int readers() {
        return sessions.size();
    }

    @Override
    public Instant time() {
        return time;
    }

    @Override
    public List<Part> partsOf(Scope scope, TablePlan table) {
        Session session = sessions.get(0);
        return session.call("inspect " + table.name(), () -> {
            PlainPostgres plain = new PlainPostgres(session);
            List<Part> parts = new ArrayList<>();
            for (String range : rangesOf(session, table)) {
                String sql = "COPY (SELECT %s %s) TO STDOUT"
                        .formatted(
                                PostgresSql.names(table.output().columns()),
                                plain.from(PlainTable.ofSource(scope, table), range));
                parts.add((reader, rows) -> read(sessions.get(reader), table, sql, rows));
            }
            return parts;
        });
    }

    @Override
    public void close() {
        sessions.forEach(Session::abort);
    }

    private static void begin(Session session, String isolation) throws SQLException {
        session.connection().setAutoCommit(false);
        // A migration that waits for the leader's locks would keep a reader from its own for ever.
        session.executeBare("SET TRANSACTION ISOLATION LEVEL %s; SET LOCAL lock_timeout = '60s'".formatted(isolation));
    }

    /** Unlike LOCK TABLE, this needs no grant on the whole table. */
    private static void lock(Session session, List<TablePlan> tables) throws SQLException {
        session.execute(tables.stream()
                .map(table -> "SELECT FROM %s LIMIT 0".formatted(PostgresSql.quote(table.name())))
                .collect(joining("; ")));
    }

    /** Each part would follow the links anew, or search a filter's index anew. */
    private List<String> rangesOf(Session session, TablePlan table) throws SQLException {
        String name = PostgresSql.quote(table.name());
        long pages = readers() == 1 || table.isChosenByLinks()
                ? 0
                : SearchPath.ours(session, () -> session.queryOne(PAGES, row -> row.getLong(1), name, name, name));
        long count = Math.min(1 + pages / PAGES_PER_PART, table.filter() == null ? MAX_PARTS : readers());
        LongFunction<String> start = part -> "'(%d,0)'::pg_catalog.tid".formatted(pages * part / count);
        return LongStream.range(0, count)
                .mapToObj(part -> (part == 0 ? "true" : "ctid OPERATOR(pg_catalog.>=) " + start.apply(part))
                        + (part == count - 1 ? "" : " AND ctid OPERATOR(pg_catalog.<) " + start.apply(part + 1)))
                .toList();
    }

    private static void read(Session session, TablePlan table, String sql, Consumer<Row> rows) {
        try {
            CopyOut copy = session.transaction()
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut(sql);
            CopyText.readAll(
                    session, copy, table, PostgresSql.eachName(table.output().columns()), rows);
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "a row", e);
        }
    }
}
