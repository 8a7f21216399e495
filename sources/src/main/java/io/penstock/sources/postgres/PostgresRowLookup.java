package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.RowLookup;
import io.penstock.model.Transaction;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads rows back. One snapshot serves every transaction that it sees, so that the horizon moves as seldom as it can. */
final class PostgresRowLookup implements RowLookup {
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(5);

    // An open snapshot holds vacuum back.
    private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(60);

    private static final String NEW_FILE_SINCE_SNAPSHOT = """
            SELECT EXISTS (SELECT FROM pg_class WHERE relkind = 'r' AND relfilenode <> pg_relation_filenode(oid)
                           AND oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass)));
            ROLLBACK TO SAVEPOINT unlocked
            """;

    private record View(Snapshot snapshot, String horizon, long openedNanos) {}

    private final Session session;
    private final Map<TablePlan, String> queries = new HashMap<>();
    private @Nullable View view;
    private long lastReadNanos;

    PostgresRowLookup(Session session) {
        this.session = session;
    }

    @Override
    public Result read(TablePlan table, RowKey key, Transaction after) {
        Row keyValues = key.values();
        Object[] parameters =
                IntStream.range(0, keyValues.size()).mapToObj(keyValues::text).toArray();
        String name = PostgresSql.quote(table.name());
        Deadline deadline = Deadline.after(VISIBILITY_WAIT);
        lastReadNanos = System.nanoTime();
        try {
            do {
                View current = viewThatSees(PostgresPosition.xidOf(after));
                if (current != null) {
                    // The source can hold two spellings of a key equal, but we tell rows apart by their bytes.
                    Row row = session.queryFirst(
                                    queries.computeIfAbsent(table, PostgresRowLookup::query),
                                    Session::toRow,
                                    parameters)
                            .filter(found -> table.keyOfOutputRow(found).equals(key))
                            .orElse(null);
                    // After a TRUNCATE, even an older snapshot finds the table empty.
                    if (row != null || !session.holds(NEW_FILE_SINCE_SNAPSHOT, name, name)) {
                        return new Result(row, current.horizon());
                    }
                }
                release();
            } while (deadline.pause());
        } catch (SQLException e) {
            throw TableSql.failure(session, table, "the row " + table.describe(key), e);
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot read %s of %s back: its transaction is in the log but still not visible. Check the source's synchronous standbys."
                        .formatted(table.describe(key), table.name()));
    }

    @Override
    public void tidy() {
        long now = System.nanoTime();
        if (view != null && (now - lastReadNanos > MAX_IDLE_NANOS || now - view.openedNanos() > MAX_AGE_NANOS)) {
            session.run("end a snapshot", this::release);
        }
    }

    @Override
    public void close() {
        session.close();
    }

    /** Null if even a new snapshot does not see it: a commit is streamed before it is visible. */
    private @Nullable View viewThatSees(int xid) throws SQLException {
        if (view == null || !view.snapshot().sees(xid)) {
            release();
            Snapshot snapshot = Snapshot.parse(session.text(
                    "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_snapshot(); SAVEPOINT unlocked"));
            view = new View(snapshot, PostgresPosition.now(session).text(), System.nanoTime());
        }
        return view.snapshot().sees(xid) ? view : null;
    }

    private void release() throws SQLException {
        if (view != null) {
            view = null;
            session.execute("ROLLBACK");
        }
    }

    /** The rollback keeps the snapshot and drops the table's lock, behind which the application's DDL would queue. */
    private static String query(TablePlan table) {
        return "SELECT %s FROM %s WHERE %s AND %s; ROLLBACK TO SAVEPOINT unlocked"
                .formatted(
                        PostgresSql.names(table.output().columns()),
                        TableSql.from(table.name()),
                        TableSql.compareKey(table, "=", index -> "?::text"),
                        FilterText.forPreparing(TableSql.filter(table)));
    }
}
