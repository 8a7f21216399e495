package io.penstock.sources.mysql.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.SnapshotLookup;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.TransactionMark;
import io.penstock.sources.mysql.shared.position.XaTransactions;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.query.TableQuery;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads rows back from MySQL. A snapshot has no position of its own there, so it is taken between two. */
public final class MysqlRowLookup extends SnapshotLookup {
    private final Session session;
    private final LogHead head;
    private final Charsets charsets;
    private final Map<TablePlan, TableQuery> queries = new HashMap<>();

    public MysqlRowLookup(Session session) throws SQLException {
        super(session);
        this.session = session;
        this.head = new LogHead(session);
        this.charsets = Charsets.direct(session.endpoint());
    }

    public static void beginSnapshot(Session session) throws SQLException {
        session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        session.execute("SAVEPOINT unlocked");
    }

    @Override
    protected View openSnapshot(Transaction wanted) throws SQLException {
        Position visible = head.visible();
        // MariaDB moves its position past an XA COMMIT a moment before the rows show.
        Set<Long> prepared = MysqlConnector.isMariaDb(session) ? XaTransactions.digests(session) : Set.of();
        beginSnapshot(session);
        return new View(
                transaction -> visible.contains(transaction)
                        && !prepared.contains(TransactionMark.of(transaction).xa()),
                head.now().text());
    }

    @Override
    protected Answer find(TablePlan table, Row key) throws SQLException {
        TableQuery query = queries.computeIfAbsent(table, unknown -> new TableQuery(table, charsets));
        List<Row> found;
        try {
            found = query.find(session, key);
        } catch (SQLException e) {
            if (MysqlErrors.is(e, MysqlErrors.DEFINITION_NEWER_THAN_SNAPSHOT)) {
                return new Answer(List.of(), true);
            }
            throw e;
        }
        // This keeps the snapshot and drops the table's metadata lock.
        session.execute("ROLLBACK TO SAVEPOINT unlocked");
        return new Answer(found, false);
    }

    @Override
    protected PenstockException failure(TablePlan table, String rows, SQLException cause) {
        return TableQuery.failure(session, table, rows, cause);
    }

    @Override
    public void close() {
        charsets.close();
        super.close();
    }
}
