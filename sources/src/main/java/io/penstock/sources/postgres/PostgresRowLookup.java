package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.PenstockException;
import io.penstock.model.Transaction;
import io.penstock.model.table.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.SnapshotLookup;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads rows back from Postgres. */
final class PostgresRowLookup extends SnapshotLookup {
    private static final String NEW_FILE_SINCE_SNAPSHOT = """
            SELECT EXISTS (SELECT FROM pg_class WHERE relkind = 'r' AND relfilenode <> pg_relation_filenode(oid)
                           AND oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass)));
            ROLLBACK TO SAVEPOINT unlocked
            """;

    private static final String REPLAYED =
            "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()::text ELSE '' END";

    private final Session session;
    private final Map<TablePlan, String> queries = new HashMap<>();
    private boolean mayBeStandby = true;

    PostgresRowLookup(Session session) {
        super(session);
        this.session = session;
    }

    @Override
    protected View openSnapshot(Transaction wanted) throws SQLException {
        // A standby's snapshot does not list the transactions that are still open, but it sees all that was replayed
        // before.
        String replayed = mayBeStandby ? session.text(REPLAYED) : "";
        mayBeStandby = !replayed.isEmpty();
        Snapshot snapshot = Snapshot.parse(session.text(
                "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_snapshot(); SAVEPOINT unlocked"));
        PostgresPosition now = PostgresPosition.now(session);
        Predicate<Transaction> sees = mayBeStandby
                ? now.at(PostgresPosition.parseLsn(replayed))::contains
                : transaction -> snapshot.sees(PostgresPosition.xidOf(transaction));
        return new View(sees, now.text());
    }

    @Override
    protected Answer find(TablePlan table, Row key) throws SQLException {
        Object[] parameters = IntStream.range(0, key.size()).mapToObj(key::text).toArray();
        List<Row> rows =
                session.query(queries.computeIfAbsent(table, PostgresRowLookup::query), Session::toRow, parameters);
        // After a TRUNCATE, even an older snapshot finds the table empty.
        String name = PostgresSql.quote(table.name());
        return new Answer(rows, rows.isEmpty() && session.holds(NEW_FILE_SINCE_SNAPSHOT, name, name));
    }

    @Override
    protected PenstockException failure(TablePlan table, String rows, SQLException cause) {
        return TableSql.failure(session, table, rows, cause);
    }

    /** The rollback keeps the snapshot and drops the table's lock. */
    private static String query(TablePlan table) {
        return "SELECT %s FROM %s WHERE %s AND %s LIMIT 2; ROLLBACK TO SAVEPOINT unlocked"
                .formatted(
                        PostgresSql.names(table.output().columns()),
                        TableSql.from(table.name()),
                        TableSql.compareKey(table, "=", index -> "?::text"),
                        FilterText.forPreparing(table.where()));
    }
}
