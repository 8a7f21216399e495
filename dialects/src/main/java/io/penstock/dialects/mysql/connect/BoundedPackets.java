package io.penstock.dialects.mysql.connect;

import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.protocol.MessageReader;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.a.NativeConstants;
import com.mysql.cj.protocol.a.NativePacketHeader;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import io.penstock.model.memory.HeapShare;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Ends a connection on which a row arrives that is larger than a row may be. The driver would take it in, and so fill the heap. */
public final class BoundedPackets implements MessageReader<NativePacketHeader, NativePacketPayload> {
    private final MessageReader<NativePacketHeader, NativePacketPayload> packets;
    private final SocketConnection socket;
    private long messageBytes;

    /** The driver takes this for a broken connection, and gives it as the cause. */
    public static final class TooLarge extends IOException {
        private static final long serialVersionUID = 1;

        private final long bytes;

        TooLarge(long bytes) {
            super("a row is too large for the heap");
            this.bytes = bytes;
        }

        /** Returns the size of the row that caused the failure, if one did. */
        public static OptionalLong bytesIn(@Nullable Throwable failure) {
            if (failure instanceof TooLarge tooLarge) {
                return OptionalLong.of(tooLarge.bytes);
            }
            return failure == null ? OptionalLong.empty() : bytesIn(failure.getCause());
        }
    }

    private BoundedPackets(MessageReader<NativePacketHeader, NativePacketPayload> packets, SocketConnection socket) {
        this.packets = packets;
        this.socket = socket;
    }

    static void install(Connection connection) throws SQLException {
        NativeProtocol protocol =
                ((NativeSession) connection.unwrap(JdbcConnection.class).getSession()).getProtocol();
        protocol.applyPacketDecorators(
                protocol.getPacketSender().undecorateAll(),
                new BoundedPackets(protocol.getPacketReader().undecorateAll(), protocol.getSocketConnection()));
    }

    @Override
    public NativePacketHeader readHeader() throws IOException {
        return packets.readHeader();
    }

    @Override
    public NativePacketHeader probeHeader() throws IOException {
        return packets.probeHeader();
    }

    /** A message goes on for as long as its packets are full. */
    @Override
    public NativePacketPayload readMessage(Optional<NativePacketPayload> reuse, NativePacketHeader header)
            throws IOException {
        int size = header.getMessageSize();
        messageBytes = size < NativeConstants.MAX_PACKET_SIZE ? 0 : messageBytes + size;
        if (messageBytes > HeapShare.ROW.bytes()) {
            // The rest of the row is passed over, to tell its size.
            while (size == NativeConstants.MAX_PACKET_SIZE) {
                socket.getMysqlInput().skipFully(size);
                size = packets.readHeader().getMessageSize();
                messageBytes += size;
            }
            // Otherwise the driver would wait for the rest of the result, from the middle of a packet.
            socket.forceClose();
            throw new TooLarge(messageBytes);
        }
        return packets.readMessage(reuse, header);
    }

    @Override
    public NativePacketPayload probeMessage(Optional<NativePacketPayload> reuse, NativePacketHeader header)
            throws IOException {
        return packets.probeMessage(reuse, header);
    }

    @Override
    public byte getMessageSequence() {
        return packets.getMessageSequence();
    }

    @Override
    public void resetMessageSequence() {
        packets.resetMessageSequence();
    }
}
