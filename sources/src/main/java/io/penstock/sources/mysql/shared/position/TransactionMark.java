package io.penstock.sources.mysql.shared.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.codec.Digest;
import io.penstock.model.position.Transaction;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A transaction's place in the binlog, in the terms of every kind of position.
 *
 * @param file the number of the binlog file
 * @param offset where it ends there
 * @param origin of its GTID; empty if it has none, as a stretch of log between transactions does not
 * @param number of its GTID; zero if the origin is a whole set of them, which the server has without having logged them
 * @param xa for an XA COMMIT, the digest of its id; else zero
 */
public record TransactionMark(long file, long offset, String origin, long number, long xa) {
    private static final int FIXED_BYTES = 4 * Long.BYTES;

    public static TransactionMark of(Transaction transaction) {
        byte[] mark = transaction.mark();
        ByteBuffer bytes = ByteBuffer.wrap(mark);
        return new TransactionMark(
                bytes.getLong(),
                bytes.getLong(),
                new String(mark, FIXED_BYTES, mark.length - FIXED_BYTES, UTF_8),
                bytes.getLong(),
                bytes.getLong());
    }

    public static long digestOf(String xaId) {
        return Digest.of(List.of(xaId));
    }

    public byte[] bytes() {
        byte[] text = origin.getBytes(UTF_8);
        return ByteBuffer.wrap(new byte[FIXED_BYTES + text.length])
                .putLong(file)
                .putLong(offset)
                .putLong(number)
                .putLong(xa)
                .put(text)
                .array();
    }
}
