package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

/**
 * The messages of a COPY or a replication stream, taken from the driver's socket. The driver would read each into an array of its own,
 * however large. It is left everything but data: the end, errors and notices.
 */
public final class CopyMessages {
    public static final int END = -1;

    /** The JDK copies what it reads at once into a native buffer, which the thread then keeps. */
    private static final int PIECE_BYTES = 256 * 1024;

    private final CopyOut copy;
    private final PGStream wire;
    // A message that the driver has read, because it came just after a notice.
    private byte @Nullable [] taken;
    private int takenAt;

    /** The COPY must have begun on the session. */
    public CopyMessages(Session session, CopyOut copy) throws SQLException {
        this.copy = copy;
        try {
            Field stream = QueryExecutorBase.class.getDeclaredField("pgStream");
            stream.setAccessible(true);
            this.wire = (PGStream)
                    stream.get(session.connection().unwrap(BaseConnection.class).getQueryExecutor());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The Postgres driver is not the version that Penstock was built with", e);
        }
    }

    /** Returns whether something has begun to arrive within that time. */
    public boolean await(int millis) throws SQLException {
        try {
            int usual = wire.getNetworkTimeout();
            wire.setNetworkTimeout(millis);
            try {
                wire.peekChar();
                return true;
            } catch (SocketTimeoutException e) {
                return false;
            } finally {
                wire.setNetworkTimeout(usual);
            }
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** Waits for the next message, and returns its length or {@link #END}. All of its bytes must then be read or skipped. */
    public int next() throws SQLException {
        taken = null;
        try {
            if (wire.peekChar() == 'd') {
                wire.receiveChar();
                return wire.receiveInteger4() - Integer.BYTES;
            }
        } catch (IOException e) {
            throw lost(e);
        }
        taken = copy.readFromCopy();
        takenAt = 0;
        return taken == null ? END : taken.length;
    }

    public byte[] read(int length) throws SQLException {
        byte[] bytes = new byte[length];
        read(bytes, 0, length);
        return bytes;
    }

    public void read(byte[] into, int offset, int length) throws SQLException {
        if (taken != null) {
            System.arraycopy(taken, takenAt, into, offset, length);
            takenAt += length;
            return;
        }
        try {
            for (int done = 0; done < length; done += PIECE_BYTES) {
                wire.receive(into, offset + done, Math.min(length - done, PIECE_BYTES));
            }
        } catch (IOException e) {
            throw lost(e);
        }
    }

    public void skip(int length) throws SQLException {
        if (taken != null) {
            takenAt += length;
            return;
        }
        try {
            wire.skip(length);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    private static SQLException lost(IOException cause) {
        return new SQLException("the connection was lost", "08006", cause);
    }
}
