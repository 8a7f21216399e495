package io.penstock.sources;

import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.RepairMarks;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
     * What the fence found of one scope's sinks.
     *
     * @param positions a transaction that one of them contains is replayed
     * @param backupPositions those of them that are a backup's
     * @param afresh they take the log's position, whatever they had
     */
    record Fenced(long epoch, List<Position> positions, List<Position> backupPositions, boolean afresh) {}

    /** The scopes are others from here on. Each definition is what its scope goes on from. */
    record Planned(Scopes scopes, List<ScopeDefinition> known) implements Delivery {}

    /** Asks where the stream stands, once all before it has been emitted. */
    record Pause(Consumer<Standing> answer) implements Delivery {}

    /**
     * The rows of some of one scope's awaited tables, each table's after its truncate.
     *
     * @param notes the engine's, with those tables in them
     */
    record Recopied(
            int scope, List<TablePlan> tables, Blueprint blueprint, SpillQueue rows, Position horizon, String notes)
            implements Delivery {
        @Override
        public void close() {
            rows.close();
        }
    }

    /** The log is open and older writers are fenced. The head is where it ended by then. */
    record LogOpened(
            Planned planned,
            List<Fenced> sinks,
            Position horizon,
            Position head,
            @Nullable Gap gap,
            RepairMarks.Watch repairs)
            implements Delivery {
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

    record Rename(TableName table, Renaming renaming) {}

    /**
     * A transaction, and how many of a batch's elements are its own.
     *
     * @param shapes those that it gives to tables
     * @param renames in the order in which it made them
     * @param notes as of its commit, if it gives any: older ones may not fit the new shapes
     */
    record Span(
            Transaction transaction,
            long elements,
            Map<Long, TableShape> shapes,
            List<Rename> renames,
            @Nullable String notes) {}
}
