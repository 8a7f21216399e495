package io.penstock.sources.mysql.binlog;

import io.penstock.sources.mysql.binlog.value.Bytes;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * The event that opens a transaction.
 *
 * @param origin MySQL's UUID, with its tag if it has one; MariaDB's domain and server; empty without GTIDs
 * @param begun whether it stands for a BEGIN too, as it does on MariaDB
 */
public record GtidEvent(String origin, long number, long commitMillis, boolean begun) {
    private static final int ANONYMOUS = 34;
    private static final int TAGGED = 42;
    private static final int MARIADB = 162;
    private static final int MARIADB_STANDALONE = 1;
    private static final int UUID_BYTES = 16;
    private static final int LOGICAL_CLOCK_BYTES = 17;
    private static final int MICROS_BYTES = 7;
    private static final long MICROS_MASK = (1L << 55) - 1;

    public static GtidEvent of(Event event) {
        Bytes body = event.body();
        long millis = TimeUnit.SECONDS.toMillis(event.seconds());
        if (event.code() == MARIADB) {
            long number = body.unsigned(8);
            return new GtidEvent(
                    body.unsigned(4) + "-" + event.serverId(), number, millis, (body.u8() & MARIADB_STANDALONE) == 0);
        } else if (event.code() == TAGGED) {
            return tagged(body, millis);
        }
        body.skip(1);
        String uuid = new UUID(body.bigEndian(8), body.bigEndian(8)).toString();
        long number = body.unsigned(8);
        // The header's time is when the statement began.
        if (body.remaining() >= LOGICAL_CLOCK_BYTES + MICROS_BYTES) {
            body.skip(LOGICAL_CLOCK_BYTES);
            millis = (body.unsigned(MICROS_BYTES) & MICROS_MASK) / 1000;
        }
        return new GtidEvent(event.code() == ANONYMOUS ? "" : uuid, number, millis, false);
    }

    /** The body has a version, a size and the last field that matters. Then each field follows its number: flags, UUID, number, tag. */
    private static GtidEvent tagged(Bytes body, long millis) {
        body.varying();
        body.varying();
        body.varying();
        field(body, 0).varying();
        field(body, 1);
        ByteBuffer uuid = ByteBuffer.allocate(UUID_BYTES);
        while (uuid.hasRemaining()) {
            uuid.put((byte) body.varying());
        }
        // Its lowest bit is the sign.
        long number = field(body, 2).varying() >>> 1;
        String tag = body.text((int) field(body, 3).varying());
        return new GtidEvent(
                new UUID(uuid.getLong(0), uuid.getLong(8)) + (tag.isEmpty() ? "" : ":" + tag), number, millis, false);
    }

    private static Bytes field(Bytes body, int number) {
        if (body.varying() != number) {
            throw Bytes.unreadable("a tagged GTID has its fields in an unknown order");
        }
        return body;
    }
}
