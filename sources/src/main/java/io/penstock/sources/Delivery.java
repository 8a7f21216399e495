package io.penstock.sources;

import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.RepairMarks;
import io.penstock.model.table.TableShape;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a fetcher has taken in whole, for the reader to emit between two checkpoint barriers. */
sealed interface Delivery extends AutoCloseable {
    /** What one delivery may hold on the heap; the rest waits on disk. */
    long MAX_HEAP_BYTES = 16L << 20;

    @Override
    default void close() {}

    /** The rows give null after the last. */
    record ChunkRows(Split.Rows chunk, Supplier<@Nullable Element> rows, Runnable release) implements Delivery {
        @Override
        public void close() {
            release.run();
        }
    }

    /**
     * The log is open and older writers are fenced.
     *
     * @param sinkPositions a transaction that one of them contains is replayed
     */
    record LogOpened(
            long epoch,
            Position horizon,
            List<Position> sinkPositions,
            @Nullable Gap gap,
            RepairMarks.Watch repairs) implements Delivery {
        @Override
        public void close() {
            if (gap != null) {
                gap.close();
            }
        }
    }

    /** The elements of whole transactions, in order, and still without their numbers and stamps. */
    record LogBatch(List<Span> spans, SpillQueue elements, String notes) implements Delivery {
        @Override
        public void close() {
            elements.close();
        }
    }

    /**
     * A transaction, and how many of a batch's elements are its own.
     *
     * @param shapes those that it gives to tables
     * @param notes as of its commit, if it gives any: older ones may not fit the new shapes
     */
    record Span(
            Transaction transaction,
            long elements,
            Map<Long, TableShape> shapes,
            @Nullable String notes) {}
}
