package io.penstock.sources.postgres.log;

import io.penstock.dialects.postgres.CopyMessages;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Takes in a change that is larger than a row may be, and leaves out its large values, which may be of no use to any scope. */
final class OversizedChange {
    /** Every key is smaller than this. */
    private static final int SMALL_BYTES = 64 * 1024;

    private final CopyMessages wire;
    private final List<byte[]> pieces = new ArrayList<>();
    private int left;

    private OversizedChange(CopyMessages wire, int length) {
        this.wire = wire;
        this.left = length;
    }

    /** Returns the message with {@link PgOutputDecoder#LEFT_OUT} in the place of such values. An old row merely lacks them. */
    static ByteBuffer read(CopyMessages wire, int length) throws SQLException {
        OversizedChange change = new OversizedChange(wire, length);
        byte type = change.keep(1 + Integer.BYTES).get();
        if (type != 'I' && type != 'U' && type != 'D') {
            throw PgOutputDecoder.unreadable("it has a message of %d bytes that is no row".formatted(length));
        }
        while (change.left > 0) {
            change.readTuple();
        }
        ByteBuffer message = ByteBuffer.wrap(
                new byte[change.pieces.stream().mapToInt(piece -> piece.length).sum()]);
        change.pieces.forEach(message::put);
        return message.flip();
    }

    private void readTuple() throws SQLException {
        ByteBuffer head = keep(1 + Short.BYTES);
        boolean isNew = head.get() == 'N';

        for (int cells = Short.toUnsignedInt(head.getShort()); cells > 0; cells--) {
            ByteBuffer kind = keep(1);
            if (kind.get(0) != 't') {
                continue;
            }
            byte[] size = wire.read(take(Integer.BYTES));
            int length = ByteBuffer.wrap(size).getInt();
            if (length <= SMALL_BYTES) {
                pieces.add(size);
                keep(length);

            } else {
                wire.skip(take(length));
                kind.put(0, isNew ? PgOutputDecoder.LEFT_OUT_KIND : (byte) 'u');
            }
        }
    }

    private ByteBuffer keep(int length) throws SQLException {
        byte[] piece = wire.read(take(length));
        pieces.add(piece);
        return ByteBuffer.wrap(piece);
    }

    private int take(int length) {
        if (length < 0 || length > left) {
            throw PgOutputDecoder.unreadable("a message is cut short");
        }
        left -= length;
        return length;
    }
}
