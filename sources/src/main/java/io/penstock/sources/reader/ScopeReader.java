package io.penstock.sources.reader;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.copy.ChunkScan;
import io.penstock.sources.copy.CopyLimit;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.log.LogDriver;
import io.penstock.sources.log.LogEmitter;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.split.ChunksCovered;
import io.penstock.sources.split.Split;
import io.penstock.sources.state.LogState;
import io.penstock.sources.state.StoredLog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/**
 * Emits one delivery in each poll. A source cannot put off a checkpoint barrier, but none can fall inside a poll: so
 * none falls inside a chunk or a transaction.
 */
public final class ScopeReader implements SourceReader<Element, Split> {
    private static final Duration RELEASE_PATIENCE = Duration.ofSeconds(2);
    private static final int CHUNKS_IN_HAND = 3;
    private static final long NOT_YET_CHECKPOINTED = Long.MAX_VALUE;
    private static final long RESTORED = Long.MIN_VALUE;

    private final SourceReaderContext context;
    private final SourceConfig config;
    private final Scheduler scheduler;
    private final boolean failedOver;
    private final Path spillDirectory;
    private final SourceMetrics metrics;
    private final Handover handover;
    private final ChunkFetcher chunkFetcher;

    private final Map<Long, Split.Rows> unreadChunks = new LinkedHashMap<>();
    private final Map<Split.EmittedChunk, Long> firstCheckpointByEmittedChunk = new LinkedHashMap<>();
    private final NavigableMap<Long, LogState> stateByCheckpoint = new TreeMap<>();
    private @Nullable LogEmitter logEmitter;
    private @Nullable LogDriver logDriver;
    private boolean started;
    private boolean asking;

    /** Takes the scheduler over. The reader has failed over if Flink has restarted it within one job. */
    public ScopeReader(SourceReaderContext context, SourceConfig config, Scheduler scheduler, boolean failedOver) {
        this.failedOver = failedOver;
        this.context = context;
        this.config = config;
        this.scheduler = scheduler;
        this.spillDirectory = Path.of(ConfigurationUtils.parseTempDirectories(context.getConfiguration())[0]);
        this.metrics = new SourceMetrics(context.metricGroup(), config.engine());
        this.handover = new Handover(scheduler);
        // Every reader copies at once, and they may all share one heap.
        long chunkHeapBytes = SpillQueue.BATCH_HEAP_BYTES / context.currentParallelism();
        this.chunkFetcher = new ChunkFetcher(
                config,
                scheduler,
                handover,
                this::emit,
                () -> new ChunkScan(
                        config.engine().database().openChunkReader(),
                        metrics.newJudge(),
                        new CopyLimit(config.copyRowsPerSecond()),
                        spillDirectory,
                        chunkHeapBytes));
    }

    @Override
    public void start() {
        handover.start("penstock-copy-" + context.getIndexOfSubtask(), chunkFetcher::step, chunkFetcher::close);
        started = true;
        reportCoveredChunks(RESTORED);
        askForWork();
    }

    @Override
    public void addSplits(List<Split> splits) {
        asking = false;
        for (Split split : splits) {
            if (split instanceof Split.Rows chunk) {
                unreadChunks.put(chunk.id(), chunk);
                chunkFetcher.add(chunk);
            } else if (split instanceof Split.EmittedChunk emitted) {
                firstCheckpointByEmittedChunk.put(emitted, RESTORED);
            } else {
                startLog(((Split.Log) split).stored());
            }
        }
        askForWork();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Element> output) {
        try (Handover.Delivery delivery = handover.poll()) {
            metrics.awaitsSource(delivery == null && (logEmitter != null || !unreadChunks.isEmpty()));
            if (delivery == null) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            delivery.emission().accept(output::collect);
            return InputStatus.MORE_AVAILABLE;
        }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return handover.whenAvailable();
    }

    @Override
    public List<Split> snapshotState(long checkpointId) {
        List<Split> splits = new ArrayList<>(unreadChunks.values());
        firstCheckpointByEmittedChunk.replaceAll((chunk, first) -> Math.min(first, checkpointId));
        splits.addAll(firstCheckpointByEmittedChunk.keySet());
        if (logEmitter != null) {
            splits.add(new Split.Log(logEmitter.stored()));
            Optional.ofNullable(logEmitter.state()).ifPresent(state -> stateByCheckpoint.put(checkpointId, state));
        }
        return splits;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        reportCoveredChunks(checkpointId);
        NavigableMap<Long, LogState> covered = stateByCheckpoint.headMap(checkpointId, true);
        if (!covered.isEmpty()) {
            requireNonNull(logDriver).checkpointed(covered.lastEntry().getValue());
            covered.clear();
        }
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        stateByCheckpoint.remove(checkpointId);
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof ChunksCovered receipt) {
            receipt.chunks().forEach(firstCheckpointByEmittedChunk::remove);
        } else if (logDriver != null) {
            logDriver.hear((ScopeSignal) event);
        }
    }

    @Override
    public void notifyNoMoreSplits() {
        // This event is never sent, since Flink would delete a finished job's checkpoints.
    }

    @Override
    public void close() {
        try (handover;
                scheduler) {
            // A run that ends with its first checkpoint must still let the source discard its log.
            if (logDriver != null
                    && !handover.hasFailed()
                    && !Thread.currentThread().isInterrupted()) {
                scheduler.await(logDriver.releaseLog(), RELEASE_PATIENCE);
            }
        }
    }

    private void startLog(StoredLog stored) {
        LogEmitter emitter = new LogEmitter(stored, metrics);
        logEmitter = emitter;
        logDriver = new LogDriver(
                config,
                stored,
                failedOver,
                scheduler,
                delivery -> handover.offer(new Handover.Delivery(out -> emitter.emit(delivery, out), delivery::close)),
                metrics,
                spillDirectory);
        handover.start("penstock-log", logDriver::step, logDriver::close);
        if (config.engine() instanceof SourceEngine database) {
            handover.start("penstock-retention", new RetentionWatch(database, metrics, scheduler)::step, () -> {});
        }
    }

    private void emit(Split.EmittedChunk chunk, Supplier<@Nullable Element> rows, Consumer<Element> out) {
        unreadChunks.remove(chunk.id());
        askForWork();
        for (Element row = rows.get(); row != null; row = rows.get()) {
            out.accept(row);
            if (row instanceof Element.Keyed keyed) {
                metrics.copied(keyed.key().table());
            }
        }
        firstCheckpointByEmittedChunk.put(chunk, NOT_YET_CHECKPOINTED);
    }

    /** Answers come through the task thread, which is busy while it emits; so it asks ahead, to keep the fetcher busy too. */
    private void askForWork() {
        // A file is held in memory, and is worth many chunks.
        boolean hasFile = unreadChunks.values().stream().anyMatch(Split.StoredChunk.class::isInstance);
        if (started && !asking && !hasFile && unreadChunks.size() < CHUNKS_IN_HAND && logEmitter == null) {
            asking = true;
            context.sendSplitRequest();
        }
    }

    private void reportCoveredChunks(long completedCheckpoint) {
        List<Split.EmittedChunk> covered = firstCheckpointByEmittedChunk.entrySet().stream()
                .filter(entry -> entry.getValue() <= completedCheckpoint)
                .map(Map.Entry::getKey)
                .toList();
        if (!covered.isEmpty()) {
            context.sendSourceEventToCoordinator(new ChunksCovered(covered));
        }
    }
}
