package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.StoredRows;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads each chunk whole before handing it over, so that a slow target never keeps a source transaction open. */
final class ChunkFetcher implements Handover.Fetcher {
    private static final int FIRST_GENERATION = 0;
    private static final long IDLE_SECONDS = 5;

    // Bounded by how many chunks the reader asks for.
    private final BlockingQueue<Split.Rows> chunks = new LinkedBlockingQueue<>();
    private final ChangeSource engine;
    private final StoredRows.@Nullable Factory storedRows;
    private final Scope scope;
    private final Handover handover;
    private final Path spillDirectory;
    private final long maxHeapBytes;

    ChunkFetcher(
            ChangeSource engine,
            StoredRows.@Nullable Factory storedRows,
            Scope scope,
            Handover handover,
            Path spillDirectory,
            int parallelism) {
        // Every reader copies at once, and they may all share one heap.
        this.maxHeapBytes = Delivery.MAX_HEAP_BYTES / parallelism;
        this.engine = engine;
        this.storedRows = storedRows;
        this.scope = scope;
        this.handover = handover;
        this.spillDirectory = spillDirectory;
    }

    void add(Split.Rows chunk) {
        chunks.add(chunk);
    }

    @Override
    public void fetch() throws InterruptedException {
        while (true) {
            // A copy's chunks are all of one kind.
            Split.Rows first = chunks.take();
            if (first instanceof Split.StoredChunk) {
                try (StoredRows reader =
                        requireNonNull(storedRows, "the backup").open()) {
                    drain(
                            first,
                            (chunk, rows) ->
                                    reader.read(scope.table(chunk.table()), ((Split.StoredChunk) chunk).file(), rows));
                }
            } else {
                try (ChunkReader reader = engine.database().openChunkReader()) {
                    drain(
                            first,
                            (chunk, rows) -> reader.read(
                                    scope.table(chunk.table()),
                                    ((Split.Chunk) chunk).after(),
                                    ((Split.Chunk) chunk).upTo(),
                                    rows));
                }
            }
        }
    }

    private void drain(Split.Rows first, BiConsumer<Split.Rows, Consumer<Row>> reader) throws InterruptedException {
        for (Split.Rows chunk = first; chunk != null; chunk = chunks.poll(IDLE_SECONDS, TimeUnit.SECONDS)) {
            deliver(chunk, reader);
        }
    }

    private void deliver(Split.Rows chunk, BiConsumer<Split.Rows, Consumer<Row>> reader) throws InterruptedException {
        TablePlan table = scope.table(chunk.table());
        SpillQueue rows = new SpillQueue(spillDirectory, maxHeapBytes);
        try {
            reader.accept(chunk, row -> rows.add(new Element.Copied(table.keyOfOutputRow(row), FIRST_GENERATION, row)));
            handover.put(new Delivery.ChunkRows(chunk, rows), () -> {});
        } catch (RuntimeException | InterruptedException e) {
            rows.close();
            throw e;
        }
    }
}
