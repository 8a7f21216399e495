package io.penstock.sources.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import io.penstock.dialects.Session;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Random;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The connection over which the binlog comes. The driver logs in, so that it is secured as every other is; then we take its socket. */
public final class BinlogStream implements AutoCloseable {
    /** The server's error for any position that it cannot serve. */
    public static final int CANNOT_SERVE = 1236;

    private static final int COM_BINLOG_DUMP = 0x12;
    private static final int COM_BINLOG_DUMP_GTID = 0x1e;
    private static final int THROUGH_GTID = 4;
    private static final int FIRST_OFFSET = 4;
    private static final int PACKET_HEADER_BYTES = 4;
    private static final int MAX_PACKET_BYTES = 0xFF_FFFF;
    private static final int CHECKSUM_BYTES = 4;
    private static final int BUFFER_BYTES = 256 * 1024;
    private static final int POLL_MILLIS = 2;
    private static final Duration MAX_SILENCE = Duration.ofMinutes(2);
    // Heartbeats are in nanoseconds. MariaDB sends its own GTID events only from capability 4 on.
    private static final String HANDSHAKE = """
            SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum,
                @master_heartbeat_period = 250000000, @source_heartbeat_period = 250000000, @mariadb_slave_capability = 4
            """;

    private final Session session;
    private final Socket socket;
    private final InputStream in;
    private final CRC32 crc = new CRC32();
    // A server drops a reader when another comes with its id, and no two of ours must do that to each other.
    private final int readerId = new Random().nextInt(1 << 30, Integer.MAX_VALUE);
    private byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    private int end;
    private boolean checksummed;
    private Deadline silence = Deadline.after(MAX_SILENCE);

    /** Takes the session over. */
    public BinlogStream(Session session) throws SQLException {
        this.session = session;
        session.execute(HANDSHAKE);
        try {
            NativeSession driver = (NativeSession)
                    session.connection().unwrap(JdbcConnection.class).getSession();
            socket = driver.getProtocol().getSocketConnection().getMysqlSocket();
            in = socket.getInputStream();
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** The most that one event may take; it is held whole, beside its decoded rows. */
    static int checkedSize(long bytes) {
        if (bytes < 0 || bytes > Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30)) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_LOG,
                    "Cannot read the binlog: one event takes over %d MB, more than an eighth of the heap. Raise -Xmx in PENSTOCK_JAVA_OPTS, and run again."
                            .formatted(bytes >> 20));
        }
        return (int) bytes;
    }

    /** An offset of over 32 bits cannot be asked for, so the file is then read from its start. */
    public void startAt(String file, long offset) throws SQLException {
        byte[] name = file.getBytes(UTF_8);
        send(command(COM_BINLOG_DUMP, name.length)
                .putInt(offset >>> Integer.SIZE == 0 ? (int) offset : FIRST_OFFSET)
                .putShort((short) 0)
                .putInt(readerId)
                .put(name));
    }

    /** MySQL's way. */
    public void startAfter(GtidSet done) throws SQLException {
        byte[] set = done.encode();
        send(command(COM_BINLOG_DUMP_GTID, set.length)
                .putShort((short) THROUGH_GTID)
                .putInt(readerId)
                .putInt(0)
                .putLong(FIRST_OFFSET)
                .putInt(set.length)
                .put(set));
    }

    /** MariaDB's way. */
    public void startAfter(String lastGtids) throws SQLException {
        session.update("SET @slave_connect_state = ?, @slave_gtid_strict_mode = 1", lastGtids);
        startAt("", FIRST_OFFSET);
    }

    /** Null if no whole event comes within a moment. */
    public @Nullable Event next() throws SQLException {
        try {
            Bytes packet = packet();
            return packet == null ? null : event(packet);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    @Override
    public void close() {
        try {
            // The server no longer listens for the driver's goodbye.
            session.connection().abort(Runnable::run);
        } catch (SQLException e) {
            session.close();
        }
    }

    private static ByteBuffer command(int code, int variableBytes) {
        return ByteBuffer.wrap(new byte[32 + variableBytes])
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0)
                .put((byte) code);
    }

    private void send(ByteBuffer command) throws SQLException {
        try {
            byte[] packet = new byte[command.position()];
            command.putInt(0, packet.length - PACKET_HEADER_BYTES).get(0, packet);
            socket.getOutputStream().write(packet);
            socket.setSoTimeout(POLL_MILLIS);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** A payload of 16 MB or more comes in several packets, which are joined in place. */
    private @Nullable Bytes packet() throws IOException {
        int wireBytes = 0;
        int length;
        do {
            if (!holds(wireBytes + PACKET_HEADER_BYTES)) {
                return null;
            }
            length = lengthAt(start + wireBytes);
            wireBytes += PACKET_HEADER_BYTES + length;
        } while (length == MAX_PACKET_BYTES);
        if (!holds(wireBytes)) {
            return null;
        }
        int payload = start + PACKET_HEADER_BYTES;
        int payloadEnd = payload + lengthAt(start);
        for (int next = payloadEnd; next < start + wireBytes; next += PACKET_HEADER_BYTES + length) {
            length = lengthAt(next);
            System.arraycopy(buffer, next + PACKET_HEADER_BYTES, buffer, payloadEnd, length);
            payloadEnd += length;
        }
        start += wireBytes;
        return new Bytes(buffer, payload, payloadEnd);
    }

    private int lengthAt(int header) {
        return (buffer[header] & 0xFF) | (buffer[header + 1] & 0xFF) << 8 | (buffer[header + 2] & 0xFF) << 16;
    }

    private boolean holds(int bytes) throws IOException {
        if (end - start >= bytes) {
            return true;
        }
        int capacity = Math.max(checkedSize(bytes), BUFFER_BYTES);
        if (start > 0 || buffer.length < capacity) {
            capacity = Math.max(capacity, end - start);
            byte[] moved = buffer.length == capacity ? buffer : new byte[capacity];
            System.arraycopy(buffer, start, moved, 0, end - start);
            buffer = moved;
            end -= start;
            start = 0;
        }
        try {
            while (end < bytes) {
                int read = in.read(buffer, end, buffer.length - end);
                if (read < 0) {
                    throw new EOFException("the server closed the connection");
                }
                end += read;
                silence = Deadline.after(MAX_SILENCE);
            }
            return true;
        } catch (SocketTimeoutException e) {
            if (silence.hasPassed()) {
                throw new IOException(
                        "the server has sent no heartbeat for %d minutes".formatted(MAX_SILENCE.toMinutes()), e);
            }
            return false;
        }
    }

    private Event event(Bytes packet) throws SQLException, IOException {
        int status = packet.u8();
        if (status == 0xFF) {
            int number = packet.u16();
            String state = packet.text(6).substring(1);
            throw new SQLException(packet.text(packet.remaining()), state, number);
        } else if (status != 0) {
            throw new EOFException("the server ended the stream");
        }
        int size = packet.remaining();
        Event whole = Event.read(packet.rest());
        if (whole.kind() == Event.Kind.FORMAT) {
            // It says whether its file has checksums, just before the place of its own.
            checksummed = packet.array()[packet.position() + size - CHECKSUM_BYTES - 1] != 0;
            return whole;
        }
        // What the server makes up between two files follows the setting of either.
        boolean madeUp = whole.kind() == Event.Kind.ROTATE || whole.kind() == Event.Kind.HEARTBEAT;
        boolean valid = (checksummed || madeUp) && endsInItsChecksum(packet.rest());
        if (checksummed && !valid && !madeUp) {
            throw Bytes.unreadable("an event does not match its checksum");
        }
        return valid ? Event.read(packet.slice(size - CHECKSUM_BYTES)) : whole;
    }

    private boolean endsInItsChecksum(Bytes event) {
        int covered = event.remaining() - CHECKSUM_BYTES;
        crc.reset();
        crc.update(event.array(), event.skip(covered), covered);
        return crc.getValue() == event.unsigned(CHECKSUM_BYTES);
    }

    private static SQLException lost(IOException cause) {
        return new SQLException(Objects.toString(cause.getMessage(), "the connection was closed"), "08S01", cause);
    }
}
