package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Position;
import io.penstock.model.stream.Element;
import io.penstock.sources.engine.SourceEngine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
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
final class ScopeReader implements SourceReader<Element, Split> {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(10);
    private static final int CHUNKS_IN_HAND = 3;
    private static final long NOT_YET_CHECKPOINTED = Long.MAX_VALUE;
    private static final long RESTORED = Long.MIN_VALUE;

    private final SourceReaderContext context;
    private final Feed feed;
    private final Path spillDirectory;
    private final SourceMetrics metrics;
    private final Handover handover = new Handover();
    private final ChunkFetcher chunkFetcher;

    private final Map<Long, Split.Rows> unreadChunks = new LinkedHashMap<>();
    private final Map<Long, Long> firstCheckpointByEmittedChunk = new LinkedHashMap<>();
    private final NavigableMap<Long, Position> positionByCheckpoint = new TreeMap<>();
    private @Nullable LogEmitter logEmitter;
    private @Nullable LogFetcher logFetcher;
    private boolean started;
    private boolean asking;

    ScopeReader(SourceReaderContext context, Feed feed) {
        StoredCopy backup = feed.backup();
        this.context = context;
        this.feed = feed;
        this.spillDirectory = Path.of(ConfigurationUtils.parseTempDirectories(context.getConfiguration())[0]);
        this.metrics = new SourceMetrics(context.metricGroup());
        this.chunkFetcher = new ChunkFetcher(
                feed.engine(),
                backup == null ? null : backup.rows(),
                feed.copied(),
                handover,
                spillDirectory,
                context.currentParallelism(),
                feed.limit());
    }

    @Override
    public void start() {
        handover.start("penstock-copy-" + context.getIndexOfSubtask(), chunkFetcher);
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
                firstCheckpointByEmittedChunk.put(emitted.id(), RESTORED);
            } else {
                Split.Log log = (Split.Log) split;
                logEmitter = new LogEmitter(log, feed.scopes(), feed.engine().positions());
                logFetcher = new LogFetcher(feed, log, handover, spillDirectory, metrics);
                handover.start("penstock-log", logFetcher);
                if (feed.engine() instanceof SourceEngine database) {
                    handover.start("penstock-retention", new RetentionWatch(database, metrics));
                }
            }
        }
        askForWork();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Element> output) {
        try (Delivery delivery = handover.poll()) {
            metrics.awaitsSource(delivery == null && (logEmitter != null || !unreadChunks.isEmpty()));
            if (delivery instanceof Delivery.ChunkRows chunk) {
                emit(chunk, output);
            } else if (delivery != null) {
                requireNonNull(logEmitter).emit(delivery, output::collect);
            }
            if (delivery instanceof Delivery.LogBatch batch) {
                batch.spans().forEach(span -> metrics.emitted(span.transaction()));
            }
            return delivery == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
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
        firstCheckpointByEmittedChunk.keySet().forEach(id -> splits.add(new Split.EmittedChunk(id)));
        if (logEmitter != null) {
            splits.add(logEmitter.split());
            positionByCheckpoint.put(checkpointId, logEmitter.position());
        }
        return splits;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        reportCoveredChunks(checkpointId);
        NavigableMap<Long, Position> covered = positionByCheckpoint.headMap(checkpointId, true);
        if (!covered.isEmpty()) {
            requireNonNull(logFetcher).confirm(covered.lastEntry().getValue());
            covered.clear();
        }
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        positionByCheckpoint.remove(checkpointId);
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        ((ChunksCovered) event).ids().forEach(firstCheckpointByEmittedChunk::remove);
    }

    @Override
    public void notifyNoMoreSplits() {
        // Never sent: Flink would delete a finished job's checkpoints.
    }

    @Override
    public void close() {
        handover.close(CLOSE_PATIENCE);
    }

    private void emit(Delivery.ChunkRows delivery, ReaderOutput<Element> output) {
        unreadChunks.remove(delivery.chunk().id());
        askForWork();
        for (Element row = delivery.rows().get();
                row != null;
                row = delivery.rows().get()) {
            output.collect(row);
            metrics.copied();
        }
        firstCheckpointByEmittedChunk.put(delivery.chunk().id(), NOT_YET_CHECKPOINTED);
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
        List<Long> covered = firstCheckpointByEmittedChunk.entrySet().stream()
                .filter(entry -> entry.getValue() <= completedCheckpoint)
                .map(Map.Entry::getKey)
                .toList();
        if (!covered.isEmpty()) {
            context.sendSourceEventToCoordinator(new ChunksCovered(covered));
        }
    }
}
