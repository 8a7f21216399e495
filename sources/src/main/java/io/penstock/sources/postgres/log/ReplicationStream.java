package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyMessages;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.access.Endpoint;
import io.penstock.model.table.RowSize;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.Timings;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replication connection. It speaks the streaming protocol itself, because the driver's own stream hides the
 * keepalives, which are the only sign that the server is alive and how far it has read.
 */
public final class ReplicationStream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicationStream.class);

    /** A wait that is longer than the server takes to give up on a client that has vanished. */
    private static final Duration SLOT_WAIT = Duration.ofSeconds(70);

    private static final long MAX_SILENCE_NANOS =
            Timings.silence(Duration.ofMinutes(3)).toNanos();

    // The first wait after a message is short, since what has come is delivered when it ends.
    private static final int FIRST_WAIT_MILLIS = 1;
    private static final int WAIT_MILLIS = 5;

    private static final int DATA_HEADER_BYTES = 1 + 3 * Long.BYTES;
    private static final int STATUS_BYTES = 2 + 4 * Long.BYTES;

    // A server that is skipping a large transaction speaks only twice in this time.
    private static final String BOUND_TIMEOUT = """
            SELECT set_config(name, '60s', false) FROM pg_settings
            WHERE name = 'wal_sender_timeout' AND setting::int NOT BETWEEN 1 AND 60000
            """;

    interface Receiver {
        void data(ByteBuffer message);

        /** Every transaction that committed before the LSN has been sent. */
        void sentUpTo(long lsn);
    }

    private final Session session;

    private @Nullable CopyDual copy;
    private @Nullable CopyMessages messages;
    private int senderPid;
    private long receivedLsn;
    private long confirmedLsn;
    private boolean hadData;
    private boolean silent;
    private long silentSinceNanos;

    public ReplicationStream(Endpoint endpoint) {
        session = PostgresConnector.replication(endpoint);
    }

    /** Returns the LSN at which each earlier timeline was left. It can be asked of the server only before the stream starts. */
    public Map<Integer, Long> switchPoints(int timeline) throws SQLException {

        if (timeline <= 1) {
            return Map.of();
        }
        return session.queryOne("TIMELINE_HISTORY " + timeline, row -> row.getString(2))
                .lines()
                .map(line -> line.strip().split("\\s+", -1))
                .filter(fields -> fields.length > 1 && !fields[0].startsWith("#"))
                .collect(Collectors.toMap(
                        fields -> Integer.valueOf(fields[0]), fields -> PostgresPosition.parseLsn(fields[1])));
    }

    public void boundTimeout() throws SQLException {
        session.execute(BOUND_TIMEOUT);
    }

    /** Returns the server's process, once the stream has started. */
    int senderPid() {
        return senderPid;
    }

    /**
     * Streams the transactions that commit from the LSN on, or from where the slot stands if that is later. Returns false if someone else keeps the slot.
     *
     * @param failover what the slot is to be from now on; null to leave it
     */
    boolean start(StreamSource source, long lsn, @Nullable Boolean failover) throws SQLException {
        source.prepare(session);
        boundTimeout();
        senderPid = session.queryOne("SELECT pg_backend_pid()", row -> row.getInt(1));
        String slot = source.slot();
        // This grammar has no other escapes, and the name is folded to lower case unless it is in double quotes.
        String command = "START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names '%s')"
                .formatted(
                        slot,
                        PostgresPosition.formatLsn(lsn),
                        PostgresSql.quote(source.publication()).replace("'", "''"));
        Deadline deadline = Deadline.after(SLOT_WAIT);
        do {
            try {
                if (failover != null) {
                    session.execute("ALTER_REPLICATION_SLOT %s (FAILOVER %s)".formatted(slot, failover));
                }
                copy = session.connection()
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyDual(command);
                messages = new CopyMessages(session, copy);
                return true;
            } catch (SQLException e) {
                if (!PostgresErrors.is(e, PostgresErrors.OBJECT_IN_USE)) {
                    throw e;
                }
            }
        } while (deadline.pause());
        return false;
    }

    /** Passes on one message. Returns false if none came within a few milliseconds. */
    boolean poll(Receiver receiver) throws SQLException {
        CopyMessages wire = requireNonNull(messages);
        boolean wasBusy = hadData;
        hadData = false;
        if (!wire.await(wasBusy ? FIRST_WAIT_MILLIS : WAIT_MILLIS)) {
            requireAlive();
            return false;
        }
        silent = false;
        int length = wire.next();
        if (length == CopyMessages.END) {
            throw ended();
        } else if (length > RowSize.MAX_BYTES) {
            wire.skip(DATA_HEADER_BYTES);
            hadData = true;
            receiver.data(OversizedChange.read(wire, length - DATA_HEADER_BYTES));
            return true;
        }
        byte[] bytes = wire.read(length);
        ByteBuffer message = ByteBuffer.wrap(bytes);
        switch (message.get()) {
            case 'w' -> {
                hadData = true;
                receiver.data(message.position(DATA_HEADER_BYTES));
            }
            case 'k' -> {
                receivedLsn = message.getLong();
                if (bytes[bytes.length - 1] != 0) {
                    sendStatus(false);
                }
                receiver.sentUpTo(receivedLsn);
            }
            default -> throw PgOutputDecoder.unreadable("it has a frame of the unknown type " + bytes[0]);
        }
        return true;
    }

    /** The next status carries the LSN. */
    void confirm(long lsn) {
        confirmedLsn = lsn;
    }

    void sendStatus(boolean wantReply) throws SQLException {
        // Silence counts only while we keep asking.
        silent &= wantReply;
        byte[] status = ByteBuffer.wrap(new byte[STATUS_BYTES])
                .put((byte) 'r')
                .putLong(Math.max(receivedLsn, confirmedLsn))
                .putLong(confirmedLsn)
                .putLong(confirmedLsn)
                .putLong(0)
                .put((byte) (wantReply ? 1 : 0))
                .array();
        CopyDual stream = requireNonNull(copy);
        stream.writeToCopy(status, 0, status.length);
        stream.flushCopy();
    }

    private void requireAlive() throws SQLException {
        if (!silent) {
            silent = true;
            silentSinceNanos = System.nanoTime();
        }
        if (System.nanoTime() - silentSinceNanos > MAX_SILENCE_NANOS) {
            throw ended();
        }
    }

    private static SQLException ended() {
        return new SQLException("the replication stream has ended or gone silent", "08006");
    }

    @Override
    public void close() {
        try {
            if (copy != null && copy.isActive()) {
                sendStatus(false);
            }
        } catch (SQLException e) {
            LOG.debug("Cannot send the last confirmation; the slot keeps a little more log", e);
        } finally {
            session.close();
        }
    }
}
