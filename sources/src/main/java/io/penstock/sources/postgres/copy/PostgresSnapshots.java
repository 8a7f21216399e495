package io.penstock.sources.postgres.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.ShownPositions;
import io.penstock.sources.engine.common.SnapshotSource;
import io.penstock.sources.postgres.position.LogFlush;
import io.penstock.sources.postgres.position.OpenTransactions;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import io.penstock.sources.postgres.position.Visibility;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes snapshots of Postgres. On a primary that has flushed its log, each takes one round trip. */
public final class PostgresSnapshots implements SnapshotSource {
    private static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ";

    private final Session session;
    private final LogFlush flush;
    private final SnapshotQueries queries;
    private final ShownPositions shown = new ShownPositions();

    // This session does what cannot be done inside a snapshot's transaction. Most jobs never need it.
    private @Nullable Session aside;

    // This is any position of the primary, whose system and timeline last as long as the session.
    private @Nullable PostgresPosition primary;
    private @Nullable View open;

    /** Takes the session over. */
    public PostgresSnapshots(Session session) throws SQLException {
        this.session = session;
        this.flush = new LogFlush(session, () -> LogFlush.nudge(aside()));
        this.queries = new SnapshotQueries(session);
    }

    @Override
    public View begin() {
        String begin = open == null ? BEGIN : "ROLLBACK; " + BEGIN;
        View view = session.call("take a snapshot", () -> Standby.is(session) ? onStandby(begin) : onPrimary(begin));
        open = view;
        return view;
    }

    @Override
    public boolean shows(Position position) {
        Session other = aside();
        long lsn = ((PostgresPosition) position).lsn();
        // A standby shows all that it has applied.
        return other.call(
                "wait for commits to show",
                () -> shown.shows(position, () -> {
                    if (Standby.is(other)) {
                        return () -> PostgresPosition.readableEnd(other) >= lsn;
                    }
                    return new OpenTransactions(other)::haveEnded;
                }));
    }

    @Override
    public void close() {
        open = null;
        if (aside != null) {
            aside.close();
        }
        session.close();
    }

    private View onPrimary(String begin) throws SQLException {
        LogFlush.Sample sample = flush.awaitSnapshot(begin, SnapshotQueries.SAVEPOINT);
        if (primary == null) {
            primary = PostgresPosition.now(session);
        }
        return new Open(Visibility.of(sample), primary.at(sample.insertedLsn()));
    }

    private View onStandby(String begin) throws SQLException {
        Visibility visibility =
                Visibility.of(session, begin + "; SELECT pg_current_snapshot(); " + SnapshotQueries.SAVEPOINT);
        PostgresPosition now = PostgresPosition.now(session);
        // The server may just have been promoted.
        flush.await();
        return new Open(visibility, now);
    }

    private Session aside() {
        if (aside == null) {
            aside = SearchPath.pin(PostgresConnector.readOnly(session.endpoint()));
        }
        return aside;
    }

    private final class Open implements View {
        private final Visibility visibility;
        private final Position horizon;

        Open(Visibility visibility, Position horizon) {
            this.visibility = visibility;
            this.horizon = horizon;
        }

        /** A stretch of log without a transaction has the id zero. */
        @Override
        public boolean sees(Transaction transaction) {
            int xid = PostgresPosition.xidOf(transaction);
            return xid == 0 || visibility.sees(xid, PostgresPosition.endLsnOf(transaction));
        }

        @Override
        public Position horizon() {
            return horizon;
        }

        @Override
        public Duration lifetime() {
            return LIFETIME;
        }

        @Override
        public long read(Search search, long limit, Consumer<Found> rows) {
            return inside().read(search, limit, rows);
        }

        @Override
        public long readBack(TablePlan table, List<Row> keys, long limit, Consumer<Row> rows) {
            return inside().readBack(table, keys, limit, rows);
        }

        @Override
        public @Nullable Row bound(Search search, long rows) {
            return inside().bound(search, rows);
        }

        @Override
        public void close() {
            if (equals(open)) {
                open = null;
                session.run("end a snapshot", () -> {
                    if (!session.connection().isClosed()) {
                        session.execute("ROLLBACK");
                    }
                });
            }
        }

        private SnapshotQueries inside() {
            if (!equals(open)) {
                throw new Stale();
            }
            return queries;
        }
    }
}
