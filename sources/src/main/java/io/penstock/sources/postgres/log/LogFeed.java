package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The slot's messages, in order: from the stream, or from a {@link BacklogReader} while they come thick and the log's end is far. The stream
 * then stays open and unread, since it holds the slot and carries the confirmations. It is started anew where the backlog ends.
 */
final class LogFeed implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogFeed.class);

    private static final int MESSAGES_PER_POLL = 128;
    private static final long MESSAGES_PER_LOOK = 10_000;
    /** The server frees the slot's log only as far as the stream's own process has read it. */
    private static final long MAX_STREAM_LAG_BYTES = 2L << 30;

    // One slot is left for others.
    private static final String RESTART_IF_ROOM = """
            SELECT restart_lsn FROM pg_replication_slots WHERE slot_name = ? AND restart_lsn IS NOT NULL
              AND (SELECT count(*) FROM pg_replication_slots) + ? < current_setting('max_replication_slots')::int
            """;

    private final Session session;

    private final Rewind rewind = new Rewind();
    private final Noting noting = new Noting();
    private ReplicationStream stream;
    private @Nullable Map<Integer, Long> switchPoints;
    private @Nullable StreamSource source;
    private @Nullable BacklogReader backlog;
    private long confirmedLsn;
    // While there is a backlog, this is where the stream would go on.
    private long streamLsn;
    private long messagesSinceLook;
    private long lastLookLsn;
    private long noBacklogBeforeLsn;

    /** The session stays its caller's. */
    LogFeed(Session session) {
        this.session = session;

        this.stream = new ReplicationStream(session.endpoint());
    }

    /** Returns the LSN at which each earlier timeline was left. It is first asked for before the start. */
    Map<Integer, Long> switchPoints(int timeline) throws SQLException {
        if (switchPoints == null) {
            switchPoints = stream.switchPoints(timeline);
        }
        return switchPoints;
    }

    boolean isStarted() {
        return source != null;
    }

    Rewind rewind() {
        return rewind;
    }

    /** Starts from where the slot stands, and returns that place, which is not past the LSN. */
    long start(StreamSource wanted, long notPastLsn) throws SQLException {
        Slot slot = new Slot(session, wanted.slot());
        if (!stream.start(wanted, 0, slot.failoverToSet())) {
            throw slot.inUse();
        }
        source = wanted;
        // Nobody else can move the slot now.
        lastLookLsn = slot.requireHolds(notPastLsn);
        return lastLookLsn;
    }

    /** Passes on a few messages, and none after a commit. Returns false if none came within a few milliseconds. */
    boolean poll(ReplicationStream.Receiver receiver) throws SQLException {
        noting.receiver = receiver;
        ByteBuffer again = rewind.next();
        if (again != null) {
            noting.data(again);
            return true;
        }
        return backlog != null ? pollBacklog(backlog) : pollStream();
    }

    /** The next status carries the LSN. */
    void confirm(long lsn) {
        confirmedLsn = lsn;
        stream.confirm(lsn);
    }

    void sendStatus(boolean isPolled) throws SQLException {
        stream.sendStatus(isPolled && backlog == null);
        if (backlog != null) {
            backlog.giveUpIfSlow();
        }
    }

    @Override
    public void close() {
        stream.close();
        if (backlog != null) {
            backlog.close();
        }
    }

    private boolean pollStream() throws SQLException {
        noting.commitEndLsn = 0;
        boolean any = stream.poll(noting);
        long lsn = noting.commitEndLsn;
        messagesSinceLook += any ? 1 : 0;
        if (lsn != 0 && messagesSinceLook >= MESSAGES_PER_LOOK) {
            boolean isThick = lsn - lastLookLsn <= messagesSinceLook * BacklogReader.MAX_BYTES_PER_MESSAGE / 2;
            messagesSinceLook = 0;
            lastLookLsn = lsn;
            if (isThick && lsn >= noBacklogBeforeLsn && isFarBehind(lsn)) {
                LOG.info("Reading the backlog from {} in batches", PostgresPosition.formatLsn(lsn));
                streamLsn = lsn;
                backlog = new BacklogReader(
                        session.endpoint(),
                        requireNonNull(source),
                        new SlotCopy.Held(source.slot(), stream.senderPid()),
                        lsn);
            }
        }
        return any;
    }

    /** A copy of the slot begins by reading the log from the slot's restart point, which must be worth it. */
    private boolean isFarBehind(long lsn) throws SQLException {
        long ahead = Standby.is(session) ? 0 : new Failover(session).sendableLsn() - lsn;
        if (ahead < BacklogReader.MIN_BYTES) {
            return false;
        }
        List<String> restarts =
                session.texts(RESTART_IF_ROOM, requireNonNull(source).slot(), BacklogReader.SLOTS);
        if (restarts.isEmpty()) {
            LOG.info("Streaming the backlog, since the server has too few free replication slots for batches");
            noBacklogBeforeLsn = lsn + ahead;
        }
        return restarts.stream().anyMatch(restart -> ahead >= lsn - PostgresPosition.parseLsn(restart));
    }

    private boolean pollBacklog(BacklogReader reader) throws SQLException {
        if (reader.hasEnded()) {
            backlog = null;
            reader.close();
            noBacklogBeforeLsn = reader.aimedAtLsn();
            lastLookLsn = reader.reachedLsn();
            moveStreamTo(reader.reachedLsn());
            return false;
        } else if (reader.reachedLsn() - streamLsn >= MAX_STREAM_LAG_BYTES) {
            moveStreamTo(reader.reachedLsn());
        }
        boolean any = reader.poll(noting);
        for (int left = MESSAGES_PER_POLL; left > 0 && reader.isInTransaction(); left--) {
            reader.poll(noting);
        }
        return any;
    }

    private void moveStreamTo(long lsn) throws SQLException {
        if (lsn == streamLsn) {
            return;
        }
        StreamSource same = requireNonNull(source);
        Slot slot = new Slot(session, same.slot());
        stream.close();
        stream = new ReplicationStream(session.endpoint());
        stream.confirm(confirmedLsn);
        if (!stream.start(same, lsn, null)) {
            throw slot.inUse();
        }
        slot.requireHolds(lsn);
        if (!Integer.valueOf(stream.senderPid()).equals(slot.requireUsable().activePid())) {
            throw new SQLException("a new connection has reached another server", "08006");
        }
        streamLsn = lsn;
    }

    private final class Noting implements ReplicationStream.Receiver {
        private ReplicationStream.@Nullable Receiver receiver;
        private long commitEndLsn;

        @Override
        public void data(ByteBuffer message) {
            commitEndLsn = PgOutputDecoder.isCommit(message) ? PgOutputDecoder.endLsnOf(message) : 0;
            rewind.note(message);
            requireNonNull(receiver).data(message);
        }

        @Override
        public void sentUpTo(long lsn) {
            requireNonNull(receiver).sentUpTo(lsn);
        }
    }
}
