package io.penstock.sources.mysql.binlog;

import io.penstock.model.time.Deadline;
import io.penstock.model.time.Durations;
import io.penstock.model.time.Timings;
import io.penstock.sources.mysql.binlog.value.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The server's messages, from a socket whose reads time out within a moment. One of 16 MB or more comes in several packets. */
final class Packets {
    static final int HEADER_BYTES = 4;

    private static final int MAX_PACKET_BYTES = 0xFF_FFFF;
    private static final int BUFFER_BYTES = 256 * 1024;
    private static final Duration MAX_SILENCE = Timings.silence(Duration.ofMinutes(2));

    private final InputStream in;
    private byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    private int end;
    private Deadline silence = Deadline.after(MAX_SILENCE);
    // These follow a message that is being read in pieces.
    private int leftInPacket;
    private boolean morePackets;

    Packets(InputStream in) {
        this.in = in;
    }

    /** Returns the size of the next message's first packet; negative if it has not begun to arrive. */
    int nextSize() throws IOException {
        return holds(HEADER_BYTES) ? lengthAt(start) : -1;
    }

    /** Returns the first bytes of the next message, which stay unread. The result is null if they have not arrived. */
    @Nullable
    Bytes peek(int bytes) throws IOException {
        return holds(HEADER_BYTES + bytes)
                ? new Bytes(buffer, start + HEADER_BYTES, start + HEADER_BYTES + bytes)
                : null;
    }

    /** Returns the next message, with its packets joined in place. The result is null if it has not all arrived. */
    @Nullable
    Bytes whole() throws IOException {
        int wireBytes = 0;
        int length;
        do {
            if (!holds(wireBytes + HEADER_BYTES)) {
                return null;
            }
            length = lengthAt(start + wireBytes);
            wireBytes += HEADER_BYTES + length;
        } while (length == MAX_PACKET_BYTES);
        if (!holds(wireBytes)) {
            return null;
        }
        int payload = start + HEADER_BYTES;
        int payloadEnd = payload + lengthAt(start);
        for (int next = payloadEnd; next < start + wireBytes; next += HEADER_BYTES + length) {
            length = lengthAt(next);
            System.arraycopy(buffer, next + HEADER_BYTES, buffer, payloadEnd, length);
            payloadEnd += length;
        }
        start += wireBytes;
        return new Bytes(buffer, payload, payloadEnd);
    }

    /** The next message is to be taken by {@link #readPiece}, up to its end. */
    void beginPieces() {
        morePackets = true;
    }

    /** Waits for at least one byte, and returns how many it has read; -1 at the message's end. */
    int readPiece(byte[] into, int offset, int most) throws IOException {
        while (leftInPacket == 0) {
            if (!morePackets) {
                return -1;
            }
            await(HEADER_BYTES);
            leftInPacket = lengthAt(start);
            morePackets = leftInPacket == MAX_PACKET_BYTES;
            start += HEADER_BYTES;
        }
        await(1);
        int count = Math.min(Math.min(most, leftInPacket), end - start);
        System.arraycopy(buffer, start, into, offset, count);
        start += count;
        leftInPacket -= count;
        return count;
    }

    private void await(int bytes) throws IOException {
        while (!holds(bytes)) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("the job is stopping");
            }
        }
    }

    private int lengthAt(int header) {
        return (buffer[header] & 0xFF) | (buffer[header + 1] & 0xFF) << 8 | (buffer[header + 2] & 0xFF) << 16;
    }

    private boolean holds(int bytes) throws IOException {
        if (end - start >= bytes) {
            return true;
        }
        int capacity = Math.max(Event.checkedSize(bytes), BUFFER_BYTES);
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
                throw new IOException("the server has sent no heartbeat for " + Durations.brief(MAX_SILENCE), e);
            }
            return false;
        }
    }
}
