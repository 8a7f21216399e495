package io.penstock.sinks;

import io.penstock.model.stream.Element;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSession;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads copied rows. They need no order, so every subtask has one of these. */
final class CopyWriter implements AutoCloseable {
    private static final int MAX_ROWS = 20_000;

    /** For all subtasks together, since they may share one heap. */
    private static final long MAX_HEAP_BYTES = 16L << 20;

    private final Scope scope;
    private final long maxHeapBytes;
    private final Supplier<TargetSession> sessions;
    private final WriteBehind behind = new WriteBehind();
    private Map<TablePlan, List<Row>> waiting = new LinkedHashMap<>();
    private final WholeTables wholeTables;
    private @Nullable TargetSession session;
    private int rows;
    private int rowsAtLastTick;
    private long heapBytes;
    private volatile long copiedRows;

    CopyWriter(Scope scope, Supplier<TargetSession> sessions, long copiedRows, int parallelism, Path spillDirectory) {
        this.maxHeapBytes = MAX_HEAP_BYTES / parallelism;
        this.scope = scope;
        this.wholeTables = new WholeTables(scope, spillDirectory, maxHeapBytes);
        this.sessions = sessions;
        this.copiedRows = copiedRows;
    }

    void add(Element.Copied copied) {
        TablePlan plan = scope.table(copied.key().table());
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

    /** Whether {@link #tick} must be called soon. */
    boolean holdsRows() {
        return behind.isBusy() || rows > 0;
    }

    /** Commits what waits if nothing has come since the last tick. */
    void tick() {
        if (!behind.isBusy() && rows > 0 && rows == rowsAtLastTick) {
            flush();
        }
        rowsAtLastTick = rows;
    }

    /** Commits what waits. With nothing to commit it gives up its connection, since the copy may be over. */
    void checkpoint() {
        behind.await();
        if (rows == 0 && wholeTables.isEmpty()) {
            disconnect();
        }
        if (rows > 0) {
            flush();
            behind.await();
        }
        if (!wholeTables.isEmpty()) {
            copiedRows = wholeTables.commitTo(session());
        }
    }

    /** The progress row's count, as this writer last saw it. */
    long copiedRows() {
        return copiedRows;
    }

    @Override
    public void close() {
        behind.close();
        disconnect();
        wholeTables.close();
    }

    private void disconnect() {
        if (session != null) {
            session.close();
            session = null;
        }
    }

    private TargetSession session() {
        if (session == null) {
            session = sessions.get();
        }
        return session;
    }

    private void flush() {
        TargetSession target = session();
        Map<TablePlan, List<Row>> full = waiting;
        behind.start(() -> copiedRows = target.load(full));
        waiting = new LinkedHashMap<>();
        rows = 0;
        heapBytes = 0;
    }
}
