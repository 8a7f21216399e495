package io.penstock.sources;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.SourceEngine;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Reads each chunk whole before handing it over, so that a slow target never keeps a source transaction open. */
final class ChunkFetcher implements Handover.Fetcher {
    private static final int FIRST_GENERATION = 0;
    private static final long IDLE_SECONDS = 5;

    // Bounded by how many chunks the reader asks for.
    private final BlockingQueue<Split.Chunk> chunks = new LinkedBlockingQueue<>();
    private final SourceEngine engine;
    private final Scope scope;
    private final Handover handover;
    private final Path spillDirectory;
    private final long maxHeapBytes;

    ChunkFetcher(SourceEngine engine, Scope scope, Handover handover, Path spillDirectory, int parallelism) {
        // Every reader copies at once, and they may all share one heap.
        this.maxHeapBytes = Delivery.MAX_HEAP_BYTES / parallelism;
        this.engine = engine;
        this.scope = scope;
        this.handover = handover;
        this.spillDirectory = spillDirectory;
    }

    void add(Split.Chunk chunk) {
        chunks.add(chunk);
    }

    @Override
    public void fetch() throws InterruptedException {
        while (true) {
            Split.Chunk chunk = chunks.take();
            try (ChunkReader reader = engine.openChunkReader()) {
                for (; chunk != null; chunk = chunks.poll(IDLE_SECONDS, TimeUnit.SECONDS)) {
                    deliver(reader, chunk);
                }
            }
        }
    }

    private void deliver(ChunkReader reader, Split.Chunk chunk) throws InterruptedException {
        TablePlan table = scope.table(chunk.table());
        SpillQueue rows = new SpillQueue(spillDirectory, maxHeapBytes);
        try {
            reader.read(
                    table,
                    chunk.after(),
                    chunk.upTo(),
                    row -> rows.add(new Element.Copied(table.keyOfOutputRow(row), FIRST_GENERATION, row)));
            handover.put(new Delivery.ChunkRows(chunk, rows), () -> {});
        } catch (RuntimeException | InterruptedException e) {
            rows.close();
            throw e;
        }
    }
}
