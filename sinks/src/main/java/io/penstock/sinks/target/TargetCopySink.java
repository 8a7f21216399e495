package io.penstock.sinks.target;

import io.penstock.model.error.Counts;
import io.penstock.model.row.Row;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.destination.CopySink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetSession;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads the rows of the first copy. They need no order, so every subtask has one of these. */
final class TargetCopySink implements CopySink {
    static final int MAX_ROWS = 20_000;

    private final TargetDestination target;
    private final SinkContext context;
    private final String lineage;
    private final Consumer<byte[]> notes;
    private final long maxHeapBytes;
    private final WriteBehind behind;
    private final WholeTables wholeTables;
    private Map<TablePlan, List<Row>> waiting = new LinkedHashMap<>();
    private int rows;
    private long heapBytes;
    private long notedRows;
    // These two are used by the write that is under way, if there is one.
    private volatile @Nullable TargetSession session;
    private volatile long copiedRows;

    TargetCopySink(
            TargetDestination target, SinkContext context, String lineage, long rowsSeen, Consumer<byte[]> notes) {
        this.target = target;
        this.context = context;
        this.lineage = lineage;
        this.notes = notes;
        this.copiedRows = rowsSeen;
        this.notedRows = rowsSeen;
        this.maxHeapBytes = SpillQueue.BATCH_HEAP_BYTES / context.parallelism();
        this.behind = new WriteBehind(context);
        this.wholeTables = new WholeTables(target.scope(), context.spillDirectory(), maxHeapBytes);
    }

    @Override
    public void add(Element.Copied copied) {
        TablePlan plan = target.scope().table(copied.key().table());
        if (plan.copyOnly()) {
            wholeTables.add(copied);
            return;
        }
        waiting.computeIfAbsent(plan, table -> new ArrayList<>()).add(copied.row());
        heapBytes += copied.row().heapBytes();
        if (++rows >= MAX_ROWS || heapBytes >= maxHeapBytes) {
            flush();
        }
    }

    @Override
    public long heapBytes() {
        return heapBytes;
    }

    @Override
    public void flush() {
        if (rows > 0) {
            Map<TablePlan, List<Row>> full = waiting;
            behind.start(() -> copiedRows = session().load(full));
            waiting = new LinkedHashMap<>();
            rows = 0;
            heapBytes = 0;
        }
    }

    @Override
    public void idle() {
        if (!behind.isBusy()) {
            flush();
        }
    }

    @Override
    public long checkpoint() {
        flush();
        if (!wholeTables.isEmpty()) {
            behind.start(() -> copiedRows = wholeTables.commitTo(session()));
        }
        behind.await();
        if (copiedRows != notedRows) {
            notedRows = copiedRows;
            notes.accept(Long.toString(notedRows).getBytes(StandardCharsets.UTF_8));
        }
        return notedRows;
    }

    @Override
    public void close() {
        behind.close();
        Optional.ofNullable(session).ifPresent(TargetSession::close);
        wholeTables.close();
    }

    private TargetSession session() {
        TargetSession open = session;
        if (open == null) {
            open = target.openSession(context, target.scope(), lineage);
            session = open;
            long stored = Progress.require(open.progress(), lineage).copiedRows();
            if (stored < copiedRows) {
                throw target.diverged(
                        "it has %s copied, behind the checkpoint's %s, so it was restored from an older copy"
                                .formatted(Counts.of(stored, "row"), Counts.of(copiedRows, "row")));
            }
        }
        return open;
    }
}
