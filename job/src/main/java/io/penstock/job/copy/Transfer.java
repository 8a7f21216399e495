package io.penstock.job.copy;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.mask.Masker;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.RowSize;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Refresh;
import io.penstock.sources.copy.CopyLimit;
import io.penstock.sources.engine.OneSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves one scope's rows from a snapshot to its destinations. Readers hand batches to writers, which mask and load them. It is used once. */
final class Transfer {
    private static final int MAX_BATCH_ROWS = 50_000;

    private record Batch(@Nullable TablePlan table, List<Row> rows) {
        static final Batch END = new Batch(null, List.of());
    }

    private record Part(TablePlan table, OneSnapshot.Part rows) {}

    private final CopyPlan plan;
    private final OneSnapshot snapshot;
    private final List<Refresh> destinations;
    private final int writers;
    private final long maxBatchBytes;
    private final Queue<Part> parts = new ConcurrentLinkedQueue<>();
    private final BlockingQueue<Batch> batches = new SynchronousQueue<>();
    private final Map<TableName, Long> rowsByTable = new ConcurrentHashMap<>();
    private final AtomicInteger readersLeft;

    Transfer(CopyPlan plan, OneSnapshot snapshot, List<Refresh> destinations, int writers) {
        this.plan = plan;
        this.snapshot = snapshot;
        this.destinations = destinations;
        this.writers = writers;
        this.readersLeft = new AtomicInteger(snapshot.readers());
        // Each thread has one batch, and a writer has it twice over while it masks.
        this.maxBatchBytes =
                Math.min(HeapShare.BATCH.bytes(), HeapShare.COPY_SINKS.bytes() / (writers + snapshot.readers()));
    }

    /**
     * Returns how many rows each table has got.
     *
     * @param rowsPerSecond zero for no limit, which is for all readers together
     * @param progress hears the number of rows so far, about once a second
     */
    Map<TableName, Long> run(long rowsPerSecond, LongConsumer progress) throws InterruptedException {
        Scope scope = plan.scope().wanted();
        for (TablePlan table : scope.tables()) {
            rowsByTable.put(table.name(), 0L);
            snapshot.partsOf(scope, table).forEach(part -> parts.add(new Part(table, part)));
        }
        CopyLimit limit = new CopyLimit(rowsPerSecond == 0 ? 0 : Math.max(1, rowsPerSecond / snapshot.readers()));
        ExecutorService threads = Executors.newCachedThreadPool(work -> {
            Thread thread = new Thread(work, "penstock-copy");
            thread.setDaemon(true);
            return thread;
        });
        try {
            CompletionService<Boolean> work = new ExecutorCompletionService<>(threads);
            Stream<Callable<Boolean>> jobs = Stream.concat(
                    IntStream.range(0, snapshot.readers()).mapToObj(reader -> () -> read(reader, limit)),
                    Collections.<Callable<Boolean>>nCopies(writers, this::write).stream());
            for (int left = jobs.map(work::submit).toList().size(); left > 0; ) {
                Future<Boolean> done = work.poll(1, TimeUnit.SECONDS);
                if (done != null) {
                    done.get();
                    left--;
                } else {
                    progress.accept(rowsByTable.values().stream()
                            .mapToLong(Long::longValue)
                            .sum());
                }
            }
            return rowsByTable;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        } finally {
            threads.shutdownNow();
        }
    }

    private boolean read(int reader, CopyLimit limit) {
        Gatherer gatherer = new Gatherer();
        Consumer<Row> paced = limit.within(gatherer::add);
        for (Part part = parts.poll(); part != null; part = parts.poll()) {
            gatherer.table = part.table();
            part.rows().read(reader, paced);
            gatherer.handOver();
        }
        if (readersLeft.decrementAndGet() == 0) {
            IntStream.range(0, writers).forEach(writer -> put(Batch.END));
        }
        return true;
    }

    private boolean write() throws InterruptedException {
        Masker masker = new Masker(plan.block().maskKey());
        List<Refresh.Loader> loaders = new ArrayList<>();
        try {
            for (Batch batch = batches.take(); batch.table() != null; batch = batches.take()) {
                TablePlan table = batch.table();
                if (loaders.isEmpty()) {
                    destinations.forEach(destination -> loaders.add(destination.openLoader()));
                }
                List<Row> rows =
                        batch.rows().stream().map(row -> masker.row(table, row)).toList();
                loaders.forEach(loader -> loader.load(table, rows));
                rowsByTable.merge(table.name(), (long) rows.size(), Long::sum);
            }
            loaders.forEach(Refresh.Loader::finish);
            return true;
        } finally {
            loaders.forEach(Refresh.Loader::close);
        }
    }

    /** The wait ends when a writer is free, or with an interrupt when one has failed. */
    private void put(Batch batch) {
        try {
            batches.put(batch);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(ErrorCode.UNREACHABLE, "Cannot go on with the copy: it is being stopped.", e);
        }
    }

    /** One reader's batch. */
    private final class Gatherer {
        @Nullable
        TablePlan table;

        private List<Row> rows = new ArrayList<>();
        private long bytes;

        void add(Row row) {
            rows.add(RowSize.requireFits(requireNonNull(table), row));
            bytes += row.heapBytes();
            if (bytes >= maxBatchBytes || rows.size() >= MAX_BATCH_ROWS) {
                handOver();
            }
        }

        void handOver() {
            if (!rows.isEmpty()) {
                put(new Batch(table, rows));
                rows = new ArrayList<>();
                bytes = 0;
            }
        }
    }
}
