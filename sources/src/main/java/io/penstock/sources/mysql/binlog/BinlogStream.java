package io.penstock.sources.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.table.RowSize;
import io.penstock.sources.mysql.binlog.value.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32;

/** The connection over which the binlog comes. The driver logs in, so that it is secured as every other is; then we take its socket. */
public final class BinlogStream implements AutoCloseable {
    /** The server's error for any position that it cannot serve. */
    public static final int CANNOT_SERVE = 1236;

    private static final int COM_BINLOG_DUMP = 0x12;
    private static final int COM_BINLOG_DUMP_GTID = 0x1e;
    private static final int THROUGH_GTID = 4;
    private static final int FIRST_OFFSET = 4;
    private static final int STOP_AT_END = 1;
    private static final int END_OF_LOG = 0xFE;
    private static final int ERROR = 0xFF;
    /** The number of bytes that holds an event's header, and the fields before a compressed transaction's data. */
    private static final int HEAD_BYTES = 128;

    private static final int POLL_MILLIS = 2;
    // Heartbeats are in nanoseconds. MariaDB sends its own GTID events only from capability 4 on.
    private static final String HANDSHAKE = """
            SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum,
                @master_heartbeat_period = 250000000, @source_heartbeat_period = 250000000, @mariadb_slave_capability = 4
            """;

    private final Session session;
    private final Socket socket;
    private final Packets packets;
    private final CRC32 crc = new CRC32();
    // A server drops a reader when another comes with its id, and no two of ours must do that to each other.
    private final int readerId = new Random().nextInt(1 << 30, Integer.MAX_VALUE);
    private boolean checksummed;
    private boolean stopsAtEnd;
    private boolean ended;

    private BinlogStream(Session session) throws SQLException {
        this.session = session;
        session.execute(HANDSHAKE);
        try {
            NativeSession driver = (NativeSession)
                    session.connection().unwrap(JdbcConnection.class).getSession();
            socket = driver.getProtocol().getSocketConnection().getMysqlSocket();
            packets = new Packets(socket.getInputStream());
        } catch (IOException e) {
            throw lost(e);
        }
    }

    public static BinlogStream open(Endpoint source) {
        Session session = MysqlConnector.readOnly(source);
        return session.handTo("open the binlog", () -> new BinlogStream(session));
    }

    /** An offset of over 32 bits cannot be asked for, so the file is then read from its start. */
    public void startAt(String file, long offset) throws SQLException {
        byte[] name = file.getBytes(UTF_8);
        send(command(COM_BINLOG_DUMP, name.length)
                .putInt(offset >>> Integer.SIZE == 0 ? (int) offset : FIRST_OFFSET)
                .putShort((short) (stopsAtEnd ? STOP_AT_END : 0))
                .putInt(readerId)
                .put(name));
    }

    /** Starts the stream after a set of MySQL's GTIDs. */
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

    /** Starts the stream after MariaDB's last GTID of each domain. */
    public void startAfter(String lastGtids) throws SQLException {
        session.update("SET @slave_connect_state = ?, @slave_gtid_strict_mode = 1", lastGtids);
        startAt("", FIRST_OFFSET);
    }

    /** Passes on one event. Returns false if none comes within a moment. */
    public boolean poll(EventReceiver events) throws SQLException {
        try {
            int size = packets.nextSize();
            return size >= Event.LARGE_BYTES ? pollLarge(events) : size >= 0 && pollWhole(events);
        } catch (IOException e) {
            throw lost(e);
        } catch (UncheckedIOException e) {
            throw lost(requireNonNull(e.getCause()));
        }
    }

    /** Passes on the events from there to the log's present end, or until the caller has had enough. */
    public void scan(String file, long offset, EventReceiver events, BooleanSupplier enough) throws SQLException {
        stopsAtEnd = true;
        startAt(file, offset);
        while (!ended && !enough.getAsBoolean()) {
            if (Thread.currentThread().isInterrupted()) {
                throw lost(new InterruptedIOException("the job is stopping"));
            }
            poll(events);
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
            command.putInt(0, packet.length - Packets.HEADER_BYTES).get(0, packet);
            socket.getOutputStream().write(packet);
            socket.setSoTimeout(POLL_MILLIS);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** What is not needed is passed over, and a compressed transaction is unpacked as it arrives. */
    private boolean pollLarge(EventReceiver events) throws SQLException, IOException {
        Bytes head = packets.peek(HEAD_BYTES);
        if (head == null) {
            return false;
        }
        head.skip(1);
        long size = Event.sizeOf(head);
        Event start = Event.read(head).start();
        boolean needed = events.needsAllOf(start, Event.fits(size));
        if (needed && start.kind() == Event.Kind.ROWS && size > RowSize.MAX_BYTES) {
            StreamedEvent whole = new StreamedEvent(packets, size, checksummed);
            whole.skipNBytes(Event.HEADER_BYTES);
            Event smaller = events.withoutLargeValues(start, whole);
            whole.finish();
            events.accept(smaller);
            return true;
        } else if (needed && start.kind() != Event.Kind.COMPRESSED_TRANSACTION) {
            return pollWhole(events);
        }
        StreamedEvent rest = new StreamedEvent(packets, size, checksummed);
        Event event = Event.read(new Bytes(rest.readNBytes(HEAD_BYTES), 0, HEAD_BYTES));
        events.accept(event.start());
        if (needed) {
            Compression.forEachInner(event, rest, events);
        }
        // Nothing that was passed on takes effect before this call returns.
        rest.finish();
        return true;
    }

    private boolean pollWhole(EventReceiver events) throws SQLException, IOException {
        Bytes packet = packets.whole();
        if (packet == null) {
            return false;
        }
        int status = packet.u8();
        if (status == ERROR) {
            int number = packet.u16();
            String state = packet.text(6).substring(1);
            throw new SQLException(packet.text(packet.remaining()), state, number);
        } else if (status == END_OF_LOG && stopsAtEnd) {
            ended = true;
            return false;
        } else if (status != 0) {
            throw new EOFException("the server ended the stream");
        }
        Event event = checked(packet);
        events.accept(event);
        if (event.kind() == Event.Kind.COMPRESSED_TRANSACTION && events.needsAllOf(event.start(), true)) {
            Compression.forEachInner(event, InputStream.nullInputStream(), events);
        }
        return true;
    }

    private Event checked(Bytes packet) {
        int size = packet.remaining();
        Event whole = Event.read(packet.rest());
        if (whole.kind() == Event.Kind.FORMAT) {
            // This event says whether its file has checksums, just before the place of its own.
            checksummed = packet.array()[packet.position() + size - Event.CHECKSUM_BYTES - 1] != 0;
            return whole;
        }
        // What the server makes up between two files follows the setting of either.
        boolean madeUp = whole.kind() == Event.Kind.ROTATE || whole.kind() == Event.Kind.HEARTBEAT;
        boolean valid = (checksummed || madeUp) && endsInItsChecksum(packet.rest());
        if (checksummed && !valid && !madeUp) {
            throw Bytes.unreadable("an event does not match its checksum");
        }
        return valid ? Event.read(packet.slice(size - Event.CHECKSUM_BYTES)) : whole;
    }

    private boolean endsInItsChecksum(Bytes event) {
        int covered = event.remaining() - Event.CHECKSUM_BYTES;
        crc.reset();
        crc.update(event.array(), event.skip(covered), covered);
        return crc.getValue() == event.unsigned(Event.CHECKSUM_BYTES);
    }

    private static SQLException lost(IOException cause) {
        return new SQLException(Objects.toString(cause.getMessage(), "the connection was closed"), "08S01", cause);
    }
}
