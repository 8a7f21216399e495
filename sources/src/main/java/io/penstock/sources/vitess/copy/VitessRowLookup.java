package io.penstock.sources.vitess.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.common.NamedKey;
import io.penstock.sources.mysql.shared.query.TableQuery;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads rows back, from every shard. Tablets end long transactions, so each read is by itself and moves the horizon. */
public final class VitessRowLookup implements RowLookup {
    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(5);

    private final Keyspace keyspace;
    private final Map<TablePlan, TableQuery> queries = new HashMap<>();
    private VitessPosition visible = VitessPosition.NONE;

    public VitessRowLookup(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    @Override
    public Result read(TablePlan table, RowKey key, Transaction after) {
        awaitVisible(VitessPosition.of(after));
        TableQuery query = queries.computeIfAbsent(table, unknown -> new TableQuery(table, keyspace.charsets()));
        List<Row> found = new ArrayList<>();
        for (Session session : keyspace.sessions()) {
            try {
                found.addAll(query.find(session, key.values()));
            } catch (SQLException e) {
                if (MysqlErrors.is(e, MysqlErrors.UNKNOWN_COLUMN)) {
                    // The next start tells this from a column that was dropped.
                    throw new PenstockException(
                            ErrorCode.UNREACHABLE,
                            "Cannot read a row of %s back: a shard lacks one of its columns. Let the ALTER TABLE finish on every shard."
                                    .formatted(table.name()),
                            e);
                }
                throw TableQuery.failure(session, table, "the row " + table.describe(key), e);
            }
        }
        return new Result(NamedKey.rowOf(table, key, found), keyspace.now().text());
    }

    @Override
    public void tidy() {}

    @Override
    public void close() {
        keyspace.close();
    }

    /** A shard that no longer serves has handed all of its rows on. */
    private void awaitVisible(VitessPosition wanted) {
        Deadline deadline = Deadline.after(VISIBILITY_WAIT);
        while (!visible.contains(wanted)) {
            visible = keyspace.visible();
            if (!visible.byShard().keySet().containsAll(wanted.byShard().keySet())) {
                return;
            } else if (!visible.contains(wanted) && !deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read a row back from %s: its transaction is in the stream but still not visible. Check the shard's semi-synchronous replicas."
                                .formatted(keyspace.endpoint()));
            }
        }
    }
}
