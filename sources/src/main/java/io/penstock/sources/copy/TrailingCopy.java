package io.penstock.sources.copy;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.judge.Route;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.CopyCursor;
import io.penstock.sources.state.LogState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies tables beside the log, a chunk at a time. It rests on three rules:
 *
 * <ol>
 *   <li>A chunk is read, on another thread, in a snapshot that sees every transaction which had been handed over when it was begun.
 *   <li>It is emitted between two transactions, without the keys that the log has changed since then. So no row replaces a newer one.
 *   <li>While a table is being copied, the scope function sends a whole row unless it knows the row to have been delivered. So a key that was left out loses nothing.
 * </ol>
 *
 * <p>A chunk can be newer than the log, which is why the scope is not live until the log has passed its horizon. All methods are called on the log's thread.
 */
public final class TrailingCopy implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TrailingCopy.class);

    /** The log's changes wait while one part is written. */
    private static final int MAX_PART_ROWS = 10_000;

    private static final long MAX_PART_BYTES = HeapShare.STEP.bytes();
    private static final int MAX_REMEMBERED = 200_000;
    private static final Duration HOLD_STEP = Duration.ofMillis(100);

    /**
     * Rows to emit.
     *
     * @param scopes those that the chunk was read for
     * @param cursor where their copies stand afterwards; null unless this is the chunk's last part
     */
    public record Part(
            long table,
            List<Integer> scopes,
            List<Element.Copied> rows,
            String horizon,
            @Nullable CopyCursor cursor) {}

    /** What a chunk is read for. */
    private record Range(
            long table,
            List<Route.Holder> holders,
            @Nullable Row after) {}

    private record Chunk(SpillQueue rows, CopyCursor cursor) {}

    private final SourceConfig config;
    private final Scheduler scheduler;
    private final Supplier<Judge> judges;
    private final Path spillDirectory;
    private final CopyLimit limit;

    private @Nullable Reading reading;
    private @Nullable Range range;
    private @Nullable Task<Optional<Chunk>> task;
    private long dueNanos;

    // These fields say what the log has done since the chunk was begun.
    private final Set<RowKey> changed = new HashSet<>();
    private List<Transaction> passed = new ArrayList<>();
    private boolean truncated;
    // The log has outrun a chunk, and so waits for the next one.
    private boolean outrun;

    public TrailingCopy(SourceConfig config, Scheduler scheduler, Supplier<Judge> judges, Path spillDirectory) {
        this.config = config;
        this.scheduler = scheduler;
        this.judges = judges;
        this.spillDirectory = spillDirectory;
        this.limit = new CopyLimit(config.copyRowsPerSecond());
        this.dueNanos = scheduler.nanos();
    }

    /** Notes a change or a truncate that the log is about to deliver. */
    public void hear(Element element) {
        if (range == null) {
            return;
        }
        if (element instanceof Element.Keyed row
                && row.key().table() == range.table()
                && changed.add(row.key())
                && changed.size() > MAX_REMEMBERED) {
            dropChunk();
            outrun = true;
        } else if (element instanceof Element.Truncate truncate && truncate.table() == range.table()) {
            truncated = true;
        }
    }

    /** Notes a transaction with elements that has been handed over. */
    public void pass(Transaction transaction) {
        if (reading != null && passed.add(transaction) && passed.size() > MAX_REMEMBERED) {
            close();
        }
    }

    /** Returns whether the log must stand still until {@link #next} has given the chunk. */
    public boolean holdsLog() {
        return config.engine().copiesAtPosition() ? reading != null : range != null && outrun;
    }

    /**
     * Begins a chunk, or gives a part of one that has been read. It is called between transactions, once all that was heard of has
     * been handed over.
     *
     * @param waiting the scopes that must not be given any now
     */
    public @Nullable Part next(LogState state, Set<Integer> waiting) {
        if (range != null && !range.holders().stream().allMatch(holder -> isCopying(state, holder))) {
            dropChunk();
        }
        if (task == null) {
            begin(state, waiting);
        }
        if (task == null) {
            return null;
        }
        if (!task.isDone() && !(holdsLog() && scheduler.await(task.outcome(), HOLD_STEP))) {
            return null;
        }
        try {
            Chunk chunk = task.result().orElse(null);
            if (chunk != null) {
                return partOf(requireNonNull(range), chunk);
            }
            forgetChunk();
        } catch (PenstockException e) {
            close();
            if (!e.code().retryable() || e.outdated() != null) {
                throw e;
            }
            // A lock on the table must not restart the job. If the source is away, the log's own connection says so.
            LOG.info("Cannot read a chunk yet: {}", e.getMessage());
            dueNanos = scheduler.nanosAfter(config.timings().retry());
        }
        return null;
    }

    /** Drops the chunk and the connection. The next chunk opens another. */
    @Override
    public void close() {
        Reading ended = reading;
        Task<Optional<Chunk>> last = task;
        if (last != null) {
            last.abandon(() -> {
                if (!last.outcome().isCompletedExceptionally()) {
                    last.result().ifPresent(chunk -> chunk.rows().close());
                }
                requireNonNull(ended).close();
            });
        } else if (ended != null) {
            ended.close();
        }
        reading = null;
        passed = new ArrayList<>();
        forgetChunk();
    }

    /** The connection is kept if it is idle, since a new one waits for every open transaction. */
    private void dropChunk() {
        if (task != null && task.isDone() && !task.outcome().isCompletedExceptionally()) {
            task.result().ifPresent(chunk -> chunk.rows().close());
            forgetChunk();
        } else {
            close();
        }
    }

    private void forgetChunk() {
        range = null;
        task = null;
        changed.clear();
        truncated = false;
    }

    private void begin(LogState state, Set<Integer> waiting) {
        Range next = nextRange(state, waiting);
        if (next == null) {
            close();
        } else if (scheduler.hasPassed(dueNanos)) {
            Reading open = reading != null ? reading : new Reading(state);
            List<Transaction> since = passed;
            passed = new ArrayList<>();
            reading = open;
            range = next;
            task = scheduler.start("penstock-copy", () -> open.read(next, state.position(), since));
        }
    }

    /** Returns the first unfinished table, for every scope that stands at the same key in it. */
    private static @Nullable Range nextRange(LogState state, Set<Integer> waiting) {
        for (int first = 0; first < state.scopes().size(); first++) {
            for (Map.Entry<Long, CopyCursor> copy : state.state(first).cursors().entrySet()) {
                if (!copy.getValue().finished() && !waiting.contains(first)) {
                    long table = copy.getKey();
                    Tracking tracking = state.scopes().get(first).table(table).tracking();
                    Row after = copy.getValue().after();
                    return new Range(
                            table,
                            ChunkScan.holdersOf(table, state.scopes()).stream()
                                    .filter(holder -> {
                                        CopyCursor cursor = state.state(holder.scope())
                                                .cursors()
                                                .get(table);
                                        return cursor != null
                                                && !cursor.finished()
                                                && Objects.equals(cursor.after(), after)
                                                && holder.plan().tracking() == tracking
                                                && !waiting.contains(holder.scope());
                                    })
                                    .toList(),
                            after);
                }
            }
        }
        return null;
    }

    /** Returns false also once the table has gained a column. */
    private static boolean isCopying(LogState state, Route.Holder holder) {
        Scope scope = state.scopes().get(holder.scope());
        return scope.isCopying(holder.plan().id())
                && scope.table(holder.plan().id()).equals(holder.plan());
    }

    private Part partOf(Range read, Chunk chunk) {
        List<Element.Copied> rows = new ArrayList<>();
        long heapBytes = 0;
        // After a TRUNCATE, the log has every row that there is.
        while (!truncated
                && rows.size() < MAX_PART_ROWS
                && heapBytes < MAX_PART_BYTES
                && chunk.rows().poll() instanceof Element.Copied row) {
            if (!changed.contains(row.key())) {
                rows.add(row);
                heapBytes += row.heapBytes();
            }
        }
        boolean last = truncated || chunk.rows().peek() == null;
        if (last) {
            dropChunk();
            outrun = false;
        }
        return new Part(
                read.table(),
                read.holders().stream().map(Route.Holder::scope).toList(),
                rows,
                chunk.cursor().horizon(),
                last ? chunk.cursor() : null);
    }

    /** A connection to the source, which is opened and used by one task at a time. */
    private final class Reading implements AutoCloseable {
        private final Position openedAt;
        private final List<TablePlan> tables;
        private final CopyLimit.Cutter pace = limit.cutter(1);
        private @Nullable TrailingChunkReader reader;
        private @Nullable ChunkScan scan;

        Reading(LogState state) {
            this.openedAt = state.position();
            this.tables = state.scopes().all().stream()
                    .flatMap(scope -> scope.tables().stream().filter(table -> scope.isCopying(table.id())))
                    .toList();
        }

        /** The result is empty if the source does not show all that the log has given yet. */
        Optional<Chunk> read(Range wanted, Position reached, List<Transaction> since) {
            if (reader == null || scan == null) {
                reader = config.engine().openTrailingReader(openedAt, tables, spillDirectory);
                scan = new ChunkScan(reader, judges.get(), limit, spillDirectory, SpillQueue.BATCH_HEAP_BYTES);
            }
            if (!reader.sees(reached, since)) {
                return Optional.empty();
            }
            Row upTo = ChunkScan.nextBound(reader, pace, wanted.holders(), wanted.after());
            SpillQueue rows = scan.read(wanted.holders(), wanted.after(), upTo);
            try {
                return Optional.of(new Chunk(
                        rows,
                        new CopyCursor(upTo, upTo == null, reader.horizon().text())));
            } catch (RuntimeException e) {
                rows.close();
                throw e;
            }
        }

        @Override
        public void close() {
            if (scan != null) {
                scan.close();
            }
        }
    }
}
