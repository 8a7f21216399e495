package io.penstock.sources.postgres.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import io.penstock.model.stream.SpillFile;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a backlog in batches from a {@link SlotCopy}, which costs the server less than half of what a stream does: that makes a system call
 * for each message. The next batch is fetched while the last is passed on. Only whole batches count, so whatever goes wrong, the stream
 * can go on from the end of the last.
 */
final class BacklogReader implements AutoCloseable {
    /** Less log than this is streamed sooner than a slot is copied. */
    static final long MIN_BYTES = 16L << 20;
    /** Where there is more log for each message, reading it several times over costs more than a stream does. */
    static final long MAX_BYTES_PER_MESSAGE = 4096;

    private static final Logger LOG = LoggerFactory.getLogger(BacklogReader.class);
    private static final Duration WAIT = Duration.ofMillis(5);

    // The first batches are small, since nothing is passed on while they are decoded.
    private static final long FIRST_MESSAGES = 25_000;
    private static final long USUAL_MESSAGES = 200_000;
    private static final long MAX_MESSAGES = 3_000_000;
    private static final long MAX_BATCH_BYTES = 2L << 30;
    private static final long REREAD_BYTES_PER_MESSAGE = 640;

    private record Batch(MessageSpool messages, long upToLsn, boolean isLast) {}

    private final Scheduler scheduler = new ThreadScheduler();
    private final Path spillDirectory;
    private @Nullable Task<Optional<Batch>> fetching;
    private @Nullable Batch passing;
    private long reachedLsn;

    // These are used by one fetch after another.
    private final List<MessageSpool> spools = new ArrayList<>();
    private @Nullable Session session;
    private @Nullable SlotCopy slot;
    private long wanted = FIRST_MESSAGES;
    private int batches;
    private long aimedAtLsn;

    /** It goes on from the commit that ends at the LSN. */
    BacklogReader(Endpoint endpoint, StreamSource source, int senderPid, long afterLsn, Path spillDirectory) {
        this.spillDirectory = spillDirectory;
        this.reachedLsn = afterLsn;
        this.aimedAtLsn = afterLsn + MAX_BATCH_BYTES;
        start(() -> {
            session = PostgresConnector.decoding(endpoint);
            slot = new SlotCopy(session, source, senderPid, afterLsn);
            return fetch();
        });
    }

    /** Passes on one message, or the end of a batch. Returns false if nothing came within a few milliseconds. */
    boolean poll(ReplicationStream.Receiver receiver) {
        if (passing == null && !takeBatch()) {
            return false;
        }
        Batch batch = requireNonNull(passing);
        ByteBuffer message;
        try {
            message = batch.messages().next();
        } catch (IOException e) {
            throw SpillFile.failure(spillDirectory, e);
        }
        if (message != null) {
            receiver.data(message);
        } else {
            passing = null;
            reachedLsn = batch.upToLsn();
            receiver.sentUpTo(reachedLsn);
        }
        return true;
    }

    /** The end of the last batch that has been passed on whole. */
    long reachedLsn() {
        return reachedLsn;
    }

    boolean hasEnded() {
        return passing == null && fetching == null;
    }

    /** Once it has ended. Another try before this LSN would meet the same obstacle, if there was one. */
    long aimedAtLsn() {
        return aimedAtLsn;
    }

    @Override
    public void close() {
        scheduler.close();
        if (session != null) {
            session.abort();
        }
        for (MessageSpool spool : spools) {
            try {
                spool.close();
            } catch (IOException e) {
                LOG.debug("Cannot close a temporary file", e);
            }
        }
    }

    private boolean takeBatch() {
        if (fetching == null || !scheduler.await(fetching.outcome(), WAIT)) {
            return false;
        }
        passing = fetching.result().orElse(null);
        fetching = null;
        if (passing != null && !passing.isLast()) {
            start(this::fetch);
        }
        return passing != null;
    }

    private interface Fetch {
        Batch run() throws SQLException, IOException;
    }

    private void start(Fetch fetch) {
        fetching = scheduler.start("penstock-backlog", () -> {
            try {
                return Optional.of(fetch.run());
            } catch (SQLException | IOException | PenstockException e) {
                String evidence = e instanceof SQLException refusal ? PostgresErrors.describe(refusal) : e.getMessage();
                LOG.info("Streaming the backlog, since it cannot be read in batches: {}", evidence);
                return Optional.empty();
            }
        });
    }

    private Batch fetch() throws SQLException, IOException {
        SlotCopy copy = requireNonNull(slot);
        if (spools.size() < 2) {
            spools.add(new MessageSpool(spillDirectory));
        }
        MessageSpool spool = spools.get(batches++ % 2);
        long from = copy.lsn();
        long end = new Failover(requireNonNull(session)).sendableLsn();
        if (end <= from) {
            throw new SQLException("a standby has yet to receive it");
        }
        aimedAtLsn = Math.min(end, from + MAX_BATCH_BYTES);
        long count = copy.read(aimedAtLsn, Math.max(wanted, copy.rereadBytes() / REREAD_BYTES_PER_MESSAGE), spool);
        wanted = Math.min(2 * wanted, USUAL_MESSAGES);
        boolean isLast = copy.lsn() >= end
                || copy.lsn() - from > count * MAX_BYTES_PER_MESSAGE
                || copy.rereadBytes() > MAX_MESSAGES * REREAD_BYTES_PER_MESSAGE;
        LOG.debug("Read {} messages, up to {}", count, PostgresPosition.formatLsn(copy.lsn()));
        return new Batch(spool, copy.lsn(), isLast);
    }
}
