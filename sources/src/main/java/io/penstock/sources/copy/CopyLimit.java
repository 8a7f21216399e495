package io.penstock.sources.copy;

import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.ChunkReader;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A limit on the rows that the copy reads from the source in a second, which unless an index finds them includes those that do not match. It is kept where chunks
 * are cut, which is one place for the whole job, and on no thread that a checkpoint or a stop waits for.
 *
 * @param rowsPerSecond zero for no limit
 */
public record CopyLimit(long rowsPerSecond) {

    private static final long MIN_CHUNK_ROWS = 100;
    private static final int CHUNKS_PER_READER_AND_SECOND = 4;
    private static final double NANOS_PER_SECOND = 1e9;

    public boolean isSet() {
        return rowsPerSecond > 0;
    }

    /** Returns a cutter for one thread. Chunks are so small that those which readers hold after a stall make no burst. */
    public Cutter cutter(int parallelism) {
        return new Cutter(Math.max(
                Math.min(rowsPerSecond, MIN_CHUNK_ROWS), rowsPerSecond / CHUNKS_PER_READER_AND_SECOND / parallelism));
    }

    /** Slows a chunk that holds more than a second's rows, as one of a table that cannot be cut does. */
    public Consumer<Row> within(Consumer<Row> rows) {
        if (!isSet()) {
            return rows;
        }
        long startNanos = System.nanoTime();
        AtomicLong count = new AtomicLong();
        return row -> {
            restUntil(startNanos + nanosFor(count.incrementAndGet() - rowsPerSecond));
            rows.accept(row);
        };
    }

    private long nanosFor(long rows) {
        return Math.round(rows * NANOS_PER_SECOND / rowsPerSecond);
    }

    private static void restUntil(long nanos) {
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos - System.nanoTime());
        if (millis > 0) {
            Deadline.rest(Duration.ofMillis(millis));
        }
    }

    /** Cuts each chunk only when the last one's rows are paid for. */
    public final class Cutter {
        private final long chunkRows;
        private long dueNanos = System.nanoTime();

        private Cutter(long chunkRows) {
            this.chunkRows = chunkRows;
        }

        public @Nullable Row nextBound(
                Supplier<ChunkReader> readers, TablePlan table, String wanted, @Nullable Row after) {
            if (!isSet()) {
                return readers.get().nextBound(table, wanted, after, Long.MAX_VALUE);
            }
            restUntil(dueNanos);
            long startNanos = System.nanoTime();
            ChunkReader reader = readers.get();
            Row upTo = reader.nextBound(table, wanted, after, chunkRows);
            dueNanos = startNanos + nanosFor(reader.count(table, after, upTo));
            return upTo;
        }
    }
}
