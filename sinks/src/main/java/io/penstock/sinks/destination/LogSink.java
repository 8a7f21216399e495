package io.penstock.sinks.destination;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeStart;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes one scope's log, in order, on one thread at a time. It is given no row of a transaction that it already has. What it has not committed when it is closed is
 * given to it again.
 */
public interface LogSink extends AutoCloseable {
    long NO_MORE_WORK = -1;

    /**
     * How far a destination is.
     *
     * @param position null if it has nothing of the log yet
     * @param copiedRows its own count, or zero if it keeps none
     * @param release the number of the last release of linked tables that it has; zero if it has none
     */
    record Stored(@Nullable String position, @Nullable String horizon, long copiedRows, long release) {}

    /**
     * The end of a transaction, or of a run of them that had no rows for the scope.
     *
     * @param before the sink's position until now
     * @param skipped whether the sink already had it
     * @param passedHorizon whether the position has just passed the horizon
     * @param notes the engine's; null if the last ones must do
     */
    record Commit(
            Transaction transaction,
            Position before,
            boolean skipped,
            boolean passedHorizon,
            @Nullable String notes) {}

    /** Takes a note from one of the destination's {@link CopySink}s. These come before all else. */
    default void noteCopy(byte[] note) {}

    /** Connects, once the start's fence has been set. */
    Stored connect(ScopeStart start);

    /** The caller keeps the position up to date from here on. */
    void start(ScopeStart start, SinkPosition position);

    /** Takes new plans between transactions, and also ahead of one that is skipped. A table that was being copied and is current has had its last chunk. */
    void follow(Scope plans);

    /** This is called between transactions. */
    void startCopies(Element.CopyStart start);

    /** Takes a copied row between transactions, in place of any with its key. */
    void copy(Element.Copied row);

    void endChunk(Element.ChunkEnd end);

    /** Begins a transaction that it does not have. */
    default void begin(Transaction transaction) {}

    void write(Element.Write write);

    void truncate(long table);

    /** The transaction has had a row read back, which has raised the horizon. */
    default void noteReadBack() {}

    /** The linker has begun to hold the scope back, most often for a moment. */
    default void noteHold() {}

    /** No start can need to know any more which keys the releases up to this number moved. */
    default void forgetReleases(long upTo) {}

    void commit(Commit commit);

    /**
     * The writes of linked tables that follow are of this release. It comes inside a transaction that the sink is taking, and ends with that; or between two.
     *
     * @param isCopy whether its new rows count as copied, and not as having moved in
     */
    default void beginRelease(long number, boolean isCopy) {}

    /** Ends a release that began between transactions, and that may have had no writes. The position already says whether the scope is still held back. */
    default void endRelease() {}

    /**
     * This is called between transactions, when nothing more is at hand.
     *
     * @return in how many milliseconds it wants to be called again if that stays so, or {@link #NO_MORE_WORK}
     */
    default long idle() {
        return NO_MORE_WORK;
    }

    /** Lets readers see what it would otherwise keep to itself for a while. It is called between transactions. */
    default void publish() {}

    /** Frees the memory that its rows take, also inside a transaction. */
    void flush();

    /**
     * This is called between transactions, and also before the sink has connected. Returns once all that it was given is stored, or is in the state that it
     * returns.
     *
     * @param savepoint its path; null for any other checkpoint
     */
    byte[] checkpoint(@Nullable String savepoint);

    /** Returns whether it has stored rows aside that it is still putting in their place, and so may yet refuse. It is called after {@link #checkpoint}. */
    default boolean isMerging() {
        return false;
    }

    /** Returns {@link Stored#copiedRows} as of the last checkpoint. */
    default long copiedRows() {
        return 0;
    }

    /** Returns a count that rises when someone has marked more rows for repair. */
    default long repairsMarked() {
        return 0;
    }

    /** Returns the sink's figures, by their names among the metrics. Any thread may call this. */
    default Map<String, Long> gauges() {
        return Map.of();
    }

    @Override
    void close();
}
