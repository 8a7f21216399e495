package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import java.time.Duration;
import java.util.List;

/**
 * Reads chunks while the log is read too. A commit is in the log before queries see it, so a chunk could be older than a change
 * that has been delivered; {@link #sees} rules that out. It is used by one thread at a time.
 */
public interface TrailingChunkReader extends ChunkReader {
    /** How long {@link #sees} waits before it answers false. */
    Duration PATIENCE = Duration.ofSeconds(1);

    /**
     * Returns whether a query that begins from now on sees every transaction up to the position.
     *
     * @param since those that have changed the copied tables since the last call, or since the reader was opened
     */
    boolean sees(Position reached, List<Transaction> since);

    /** Returns a position that contains every transaction that the reads so far can have seen. */
    Position horizon();
}
