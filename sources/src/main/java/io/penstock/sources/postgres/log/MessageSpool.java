package io.penstock.sources.postgres.log;

import io.penstock.dialects.postgres.CopyMessages;
import io.penstock.model.stream.SpillFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One batch of pgoutput's messages in a temporary file. It is filled, then read, and can then be filled again. */
final class MessageSpool implements AutoCloseable {
    private static final int BLOCK_BYTES = 256 * 1024;
    private static final int MAX_MESSAGE_BYTES = 4 * BLOCK_BYTES;
    private static final long MAX_BYTES = 1L << 30;

    private static final int COPY_HEADER_BYTES = 19;
    /** A row of a binary COPY begins with its number of columns, and its one column's length. */
    private static final int ROW_HEADER_BYTES = Short.BYTES + Integer.BYTES;

    // Both the blocks and the rows in them have their lengths in front.
    private final FileChannel file;
    private ByteBuffer block = ByteBuffer.allocate(0);
    private long written;
    private long read;

    MessageSpool(Path directory) throws IOException {
        file = SpillFile.open(directory);
    }

    /** Takes the rows of a binary COPY of one column, and returns how many there were. It throws if they are more than it may hold. */
    long fill(CopyMessages rows) throws IOException, SQLException {
        ByteBuffer out = ByteBuffer.allocate(BLOCK_BYTES + MAX_MESSAGE_BYTES + 2 * Integer.BYTES)
                .putInt(0);
        written = 0;
        read = 0;
        long count = 0;
        int header = COPY_HEADER_BYTES;
        for (int length = rows.next(); length != CopyMessages.END; length = rows.next()) {
            rows.skip(header + Short.BYTES);
            int rest = length - header - Short.BYTES;
            header = 0;
            if (length - ROW_HEADER_BYTES > MAX_MESSAGE_BYTES || written > MAX_BYTES) {
                throw new IOException("a row or a transaction is too large for a batch");
            }
            rows.read(out.array(), out.position(), rest);
            out.position(out.position() + rest);
            // The COPY's trailer has no column.
            count += rest > 0 ? 1 : 0;
            if (out.position() >= BLOCK_BYTES) {
                write(out);
            }
        }
        write(out);
        return count;
    }

    /** Null after the last. A message stays good for as long as it is kept. */
    @Nullable
    ByteBuffer next() throws IOException {
        while (!block.hasRemaining()) {
            if (read == written) {
                return null;
            }
            int length =
                    ByteBuffer.wrap(SpillFile.read(file, read, Integer.BYTES)).getInt();
            block = ByteBuffer.wrap(SpillFile.read(file, read + Integer.BYTES, length));
            read += Integer.BYTES + length;
        }
        int length = block.getInt();
        ByteBuffer message = ByteBuffer.wrap(block.array(), block.position(), length);
        block.position(block.position() + length);
        return message;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void write(ByteBuffer out) throws IOException {
        written = SpillFile.write(
                file, out.putInt(0, out.position() - Integer.BYTES).flip(), written);
        out.clear().putInt(0);
    }
}
