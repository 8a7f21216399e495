package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.PenstockException;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.StoredRows;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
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
    private final CopyLimit limit;

    ChunkFetcher(
            ChangeSource engine,
            StoredRows.@Nullable Factory storedRows,
            Scope scope,
            Handover handover,
            Path spillDirectory,
            int parallelism,
            CopyLimit limit) {
        this.limit = limit;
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
                    drain(first, chunk -> fetch(reader, (Split.StoredChunk) chunk));
                }
            } else {
                try (ChunkReader reader = engine.database().openChunkReader()) {
                    drain(first, chunk -> fetch(reader, (Split.Chunk) chunk));
                }
            }
        }
    }

    private void drain(Split.Rows first, Function<Split.Rows, Delivery> reader) throws InterruptedException {
        for (Split.Rows chunk = first; chunk != null; chunk = chunks.poll(IDLE_SECONDS, TimeUnit.SECONDS)) {
            // A table that has been edited since the chunk was cut is copied again, by its new plan.
            Delivery delivery = scope.has(chunk.table())
                    ? reader.apply(chunk)
                    : new Delivery.ChunkRows(chunk, () -> null, () -> {});
            try {
                handover.put(delivery, () -> {});
            } catch (InterruptedException e) {
                delivery.close();
                throw e;
            }
        }
    }

    private Delivery fetch(ChunkReader reader, Split.Chunk chunk) {
        TablePlan table = scope.table(chunk.table());
        SpillQueue rows = new SpillQueue(spillDirectory, maxHeapBytes);
        try {
            reader.read(table, chunk.after(), chunk.upTo(), limit.within(row -> rows.add(copied(table, row))));
            return new Delivery.ChunkRows(chunk, rows::poll, rows::close);
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    /** A file is far smaller as it is than as rows, which would have to be spilled. */
    private Delivery fetch(StoredRows reader, Split.StoredChunk chunk) {
        TablePlan table = scope.table(chunk.table());
        Iterator<Row> rows = reader.read(table, chunk.file());
        return new Delivery.ChunkRows(
                chunk,
                () -> {
                    try {
                        return rows.hasNext() ? copied(table, rows.next()) : null;
                    } catch (PenstockException e) {
                        throw Failures.forFlink(e);
                    }
                },
                () -> {});
    }

    private static Element copied(TablePlan table, Row row) {
        return new Element.Copied(keyOf(table, row), FIRST_GENERATION, row);
    }

    /** The rows of a copy-only table share one empty key, which takes them all to one subtask. */
    static RowKey keyOf(TablePlan table, Row row) {
        table.requireFits(row);
        return table.copyOnly() ? new RowKey(table.id(), new byte[0]) : table.keyOfOutputRow(row);
    }
}
