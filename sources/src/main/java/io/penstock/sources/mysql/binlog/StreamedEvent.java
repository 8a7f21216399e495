package io.penstock.sources.mysql.binlog;

import io.penstock.sources.mysql.binlog.value.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32;

/**
 * One event without its checksum, as it arrives, so that its size does not matter. A failure of the connection is
 * unchecked, which tells it from damage to what is unpacked from here.
 */
final class StreamedEvent extends InputStream {
    private final Packets packets;
    private final CRC32 crc = new CRC32();
    private final boolean checksummed;
    private long left;

    /** Takes the next message, which is a status byte and an event of this size. */
    StreamedEvent(Packets packets, long size, boolean checksummed) throws IOException {
        this.packets = packets;
        this.checksummed = checksummed;
        this.left = size - (checksummed ? Event.CHECKSUM_BYTES : 0);
        packets.beginPieces();
        packets.readPiece(new byte[1], 0, 1);
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int most) {
        if (most == 0 || left <= 0) {
            return most == 0 ? 0 : -1;
        }
        try {
            int count = packets.readPiece(into, offset, (int) Math.min(most, left));
            if (count < 0) {
                throw Bytes.unreadable("an event ends before its contents do");
            }
            crc.update(into, offset, count);
            left -= count;
            return count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Passes over what is left, and checks all of it. */
    void finish() throws IOException {
        transferTo(OutputStream.nullOutputStream());
        long computed = crc.getValue();
        left = checksummed ? Event.CHECKSUM_BYTES : 0;
        byte[] stored = readAllBytes();
        if (packets.readPiece(new byte[1], 0, 1) >= 0
                || (checksummed && computed != new Bytes(stored, 0, stored.length).unsigned(stored.length))) {
            throw Bytes.unreadable("an event does not match its size or checksum");
        }
    }
}
