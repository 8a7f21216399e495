package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.model.time.ThreadScheduler;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a backlog in batches, which costs the server about half of what a stream does: that makes a system call for each message. Two
 * {@link SlotCopy} sessions take turns, so that the server decodes the next batch while the last is passed on. Where a batch cannot be had,
 * this ends between two transactions, and the stream can go on from there.
 */
final class BacklogReader implements AutoCloseable {
    static final int SLOTS = 2;
    /** Less log than this is streamed sooner than a slot is copied. */
    static final long MIN_BYTES = 16L << 20;
    /** Where there is more log for each message, reading it several times over costs more than a stream does. */
    static final long MAX_BYTES_PER_MESSAGE = 4096;

    private static final Logger LOG = LoggerFactory.getLogger(BacklogReader.class);
    private static final Duration WAIT = Duration.ofMillis(5);
    /** A batch keeps a transaction open at the source until it has been read. For a target this slow, a stream is quick enough. */
    private static final Duration MAX_BATCH_AGE = Duration.ofMinutes(1);

    // The first batches are small, since nothing is passed on while they are decoded. Each must be worth reading the
    // log again for.
    private static final long FIRST_MESSAGES = 25_000;
    private static final long USUAL_MESSAGES = 200_000;
    private static final long MAX_MESSAGES = 3_000_000;
    private static final long REREAD_BYTES_PER_MESSAGE = 640;
    private static final int HASTE_OF_FIRST = 3;

    private record Batch(SlotCopy slot, Deadline tooOld) {}

    private final Scheduler scheduler = new ThreadScheduler();
    private final Endpoint endpoint;
    private final StreamSource source;
    private final List<SlotCopy> slots = new CopyOnWriteArrayList<>();
    private @Nullable Task<Optional<Batch>> decoding;
    private @Nullable Batch passing;
    private long reachedLsn;
    private boolean inTransaction;
    private boolean skipping;

    // These are used by one task after another.
    private int batches;
    private long wanted = FIRST_MESSAGES;
    private volatile long aimedAtLsn;

    /** The reader goes on from the commit that ends at the LSN, which the slot is not past. */
    BacklogReader(Endpoint endpoint, StreamSource source, SlotCopy.Held slot, long afterLsn) {
        this.endpoint = endpoint;
        this.source = source;
        this.reachedLsn = afterLsn;
        this.aimedAtLsn = afterLsn + USUAL_MESSAGES * MAX_BYTES_PER_MESSAGE;
        decodeAfter(slot);
    }

    /** Passes on one message, or the end of a batch. Returns false if nothing came within a few milliseconds. */
    boolean poll(ReplicationStream.Receiver receiver) throws SQLException {
        if (passing == null && !takeBatch()) {
            return false;
        }
        SlotCopy slot = requireNonNull(passing).slot();
        ByteBuffer message = slot.next();
        if (message == null) {
            passing = null;
            reachedLsn = Math.max(reachedLsn, slot.place().lsn());
            receiver.sentUpTo(reachedLsn);
            return true;
        }
        if (PgOutputDecoder.isBegin(message)) {
            inTransaction = true;
            // A copy starts where the slot stands. The stream has brought those transactions, and the tables'
            // descriptions in them.
            skipping = PgOutputDecoder.commitLsnOf(message) < reachedLsn;
        } else if (PgOutputDecoder.isCommit(message)) {
            inTransaction = false;
            reachedLsn = Math.max(reachedLsn, PgOutputDecoder.endLsnOf(message));
        }
        if (!skipping) {
            receiver.data(message);
        }
        return true;
    }

    /** Every transaction that committed before this LSN has been passed on. */
    long reachedLsn() {
        return reachedLsn;
    }

    boolean isInTransaction() {
        return inTransaction;
    }

    boolean hasEnded() {
        return passing == null && decoding == null;
    }

    /** Ends the backlog, between two transactions, if a batch has waited for too long. */
    void giveUpIfSlow() {
        Batch oldest = passing != null || decoding == null || !decoding.isDone()
                ? passing
                : decoding.result().orElse(null);
        if (oldest != null && oldest.tooOld().hasPassed() && (!inTransaction || skipping)) {
            close();
        }
    }

    /** This is asked once the backlog has ended. Another try before this LSN would meet the same obstacle, if there was one. */
    long aimedAtLsn() {
        return aimedAtLsn;
    }

    @Override
    public void close() {
        passing = null;
        decoding = null;
        scheduler.close();
        slots.forEach(SlotCopy::close);
    }

    private boolean takeBatch() {
        if (decoding == null || !scheduler.await(decoding.outcome(), WAIT)) {
            return false;
        }
        passing = decoding.result().orElse(null);
        decoding = null;
        if (passing != null) {
            decodeAfter(passing.slot().held());
        }
        return passing != null;
    }

    private void decodeAfter(SlotCopy.Held last) {
        decoding = scheduler.start("penstock-backlog", () -> {
            try {
                return decode(last);
            } catch (SQLException | PenstockException e) {
                String evidence = e instanceof SQLException refusal ? PostgresErrors.describe(refusal) : e.getMessage();
                LOG.info("Streaming the backlog, since it cannot be read in batches: {}", evidence);
                return Optional.empty();
            }
        });
    }

    /** The result is empty at the log's end, and where the last batch was so thin that it ran into its limit in bytes. */
    private Optional<Batch> decode(SlotCopy.Held last) throws SQLException {
        if (slots.size() < SLOTS) {
            slots.add(SlotCopy.open(endpoint, source));
        }
        boolean isFirst = batches == 0;
        SlotCopy slot = slots.get(batches++ % SLOTS);
        SlotCopy.Place from = slot.copy(last);
        long end = slot.sendableLsn();
        long messages =
                Math.max(wanted, from.rereadBytes() / REREAD_BYTES_PER_MESSAGE / (isFirst ? HASTE_OF_FIRST : 1));
        if (from.lsn() >= Math.min(aimedAtLsn, end) || messages > MAX_MESSAGES) {
            return Optional.empty();
        }
        aimedAtLsn = Math.min(end, Math.max(from.lsn() + messages * MAX_BYTES_PER_MESSAGE, isFirst ? aimedAtLsn : 0));
        wanted = Math.min(2 * wanted, USUAL_MESSAGES);
        slot.decode(aimedAtLsn, messages);
        return Optional.of(new Batch(slot, Deadline.after(MAX_BATCH_AGE)));
    }
}
