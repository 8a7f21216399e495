package io.penstock.sources.postgres.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.postgres.position.OpenTransactions;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import io.penstock.sources.postgres.position.Visibility;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Waits once for every transaction that was open at its start, and after that only for those that the log has given. */
public final class PostgresTrailingReader extends PostgresChunkReader implements TrailingChunkReader {
    private final Session session;
    // Each of these is still ending, on a connection of its own, so there are never many.
    private final List<Transaction> unseen = new ArrayList<>();
    private @Nullable OpenTransactions earlier;

    /** Takes the session over. */
    public PostgresTrailingReader(Session session) throws SQLException {
        super(session);
        this.session = session;
        // A standby decodes only what it has applied.
        this.earlier = Standby.is(session) ? null : SearchPath.ours(session, () -> new OpenTransactions(session));
    }

    @Override
    public boolean sees(Position reached, List<Transaction> since) {
        since.stream().filter(next -> PostgresPosition.xidOf(next) != 0).forEach(unseen::add);
        return (earlier == null && unseen.isEmpty())
                || session.call("wait for commits to show", () -> SearchPath.ours(session, this::awaitAll));
    }

    @Override
    public Position horizon() {
        return session.call(
                "read the log's position", () -> SearchPath.ours(session, () -> PostgresPosition.now(session)));
    }

    private boolean awaitAll() throws SQLException {
        Deadline deadline = Deadline.after(PATIENCE);
        do {
            if (earlier != null && earlier.haveEnded()) {
                earlier = null;
            }
            Visibility now = Visibility.now(session);
            unseen.removeIf(next -> now.sees(PostgresPosition.xidOf(next), PostgresPosition.endLsnOf(next)));
            if (earlier == null && unseen.isEmpty()) {
                return true;
            }
        } while (deadline.pause());
        return false;
    }
}
