package io.penstock.sources.mysql.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.position.TransactionMark;
import io.penstock.sources.mysql.shared.position.XaTransactions;
import io.penstock.sources.mysql.shared.query.MysqlChunkReader;
import io.penstock.sources.mysql.shared.query.Shards;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Goes by the server's own position. MariaDB moves that past an XA COMMIT a moment before the rows show, so there it also asks what is prepared. */
public final class MysqlTrailingReader extends MysqlChunkReader implements TrailingChunkReader {
    private final Session session;
    private final LogHead head;
    private final boolean mariaDb;
    // These are the digests of the XA transactions that may be committed in the log, and were still prepared at the
    // last look.
    private final Set<Long> unseenXa = new HashSet<>();

    /** Takes the session over. */
    public MysqlTrailingReader(Session session) throws SQLException {
        super(Shards.only(session));
        this.session = session;
        this.head = new LogHead(session);
        this.mariaDb = MysqlConnector.isMariaDb(session);
        if (mariaDb) {
            unseenXa.addAll(XaTransactions.digests(session));
        }
    }

    @Override
    public boolean sees(Position reached, List<Transaction> since) {
        if (mariaDb) {
            since.stream()
                    .map(next -> TransactionMark.of(next).xa())
                    .filter(xa -> xa != 0)
                    .forEach(unseenXa::add);
        }
        return session.call("wait for commits to show", () -> {
            Deadline deadline = Deadline.after(PATIENCE);
            return XaTransactions.awaitEnd(session, unseenXa, deadline) && head.shows(reached, deadline);
        });
    }

    @Override
    public Position horizon() {
        return session.call("read the log's position", head::now);
    }
}
