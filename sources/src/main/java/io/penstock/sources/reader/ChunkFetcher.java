package io.penstock.sources.reader;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.copy.ChunkScan;
import io.penstock.sources.engine.StoredRows;
import io.penstock.sources.judge.Route;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.split.Failures;
import io.penstock.sources.split.Split;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the first copy's chunks, in steps on a thread of its own. */
final class ChunkFetcher implements AutoCloseable {
    /** After this long without a chunk the copy may be over, so the connections are given up. */
    private static final Duration IDLE = Duration.ofSeconds(5);

    /** Emits a chunk, on the task's thread. */
    interface Emitter {
        /** The rows give null after the last. */
        void emit(Split.EmittedChunk chunk, Supplier<@Nullable Element> rows, Consumer<Element> out);
    }

    private final SourceConfig config;
    private final Scheduler scheduler;
    private final Handover handover;
    private final Emitter emitter;
    private final Supplier<ChunkScan> scans;
    // This is bounded by how many chunks the reader asks for.
    private final Deque<Split.Rows> chunks = new ArrayDeque<>();
    private CompletableFuture<Void> added = new CompletableFuture<>();

    private final Map<Integer, StoredRows> backups = new HashMap<>();
    private @Nullable ChunkScan scan;
    private Handover.@Nullable Delivery read;

    ChunkFetcher(
            SourceConfig config, Scheduler scheduler, Handover handover, Emitter emitter, Supplier<ChunkScan> scans) {
        this.config = config;
        this.scheduler = scheduler;
        this.handover = handover;
        this.emitter = emitter;
        this.scans = scans;
    }

    /** The task's thread calls this. */
    synchronized void add(Split.Rows chunk) {
        chunks.add(chunk);
        added.complete(null);
    }

    void step() {
        if (read != null) {
            read = handover.offer(read) ? null : read;
            return;
        }
        Split.Rows chunk;
        CompletableFuture<Void> more;
        synchronized (this) {
            chunk = chunks.poll();
            added = chunk == null && added.isDone() ? new CompletableFuture<>() : added;
            more = added;
        }
        if (chunk != null) {
            read = chunk instanceof Split.StoredChunk stored ? fetch(stored) : fetch((Split.Chunk) chunk);
        } else if (!scheduler.await(more, IDLE)) {
            close();
        }
    }

    @Override
    public void close() {
        Stream.ofNullable(read).forEach(Handover.Delivery::close);
        Stream.ofNullable(scan).forEach(ChunkScan::close);
        backups.values().forEach(StoredRows::close);
        backups.clear();
        scan = null;
    }

    /** A table that has been edited since the chunk was cut, or that DDL has changed, is copied again once the log is open. */
    private Handover.Delivery fetch(Split.Chunk chunk) {
        List<Route.Holder> holders = ChunkScan.holdersOf(chunk.table(), config.scopes());
        if (holders.isEmpty()) {
            return nothing(chunk, null);
        }
        scan = scan != null ? scan : scans.get();
        try {
            SpillQueue rows = scan.read(holders, chunk.after(), chunk.upTo());
            return new Handover.Delivery(
                    out -> emitter.emit(new Split.EmittedChunk(chunk.id(), null), rows::poll, out), rows::close);
        } catch (PenstockException e) {
            if (e.outdated() == null || !config.followsChanges()) {
                throw e;
            }
            return nothing(chunk, e.outdated());
        }
    }

    /** A file is far smaller as it is than as rows, which would have to be spilled. */
    private Handover.Delivery fetch(Split.StoredChunk chunk) {
        int scope = config.scopes().ids().indexOf(ScopeId.of(chunk.scope()));
        if (scope < 0 || !config.scopes().get(scope).has(chunk.table())) {
            return nothing(chunk, null);
        }
        TablePlan table = config.scopes().get(scope).table(chunk.table());
        Iterator<Row> rows = backups.computeIfAbsent(
                        scope,
                        first -> requireNonNull(config.backups().get(scope), "the backup")
                                .rows()
                                .open())
                .read(table, chunk.file());
        Supplier<@Nullable Element> next = () -> {
            try {
                return rows.hasNext() ? ChunkScan.copied(scope, table, rows.next(), true) : null;
            } catch (PenstockException e) {
                throw Failures.forFlink(e);
            }
        };
        return new Handover.Delivery(
                out -> emitter.emit(new Split.EmittedChunk(chunk.id(), null), next, out), () -> {});
    }

    private Handover.Delivery nothing(Split.Rows chunk, PenstockException.@Nullable Outdated outdated) {
        return new Handover.Delivery(
                out -> emitter.emit(new Split.EmittedChunk(chunk.id(), outdated), () -> null, out), () -> {});
    }
}
