package io.penstock.sinks;

import io.penstock.model.stream.Element;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads copied rows. They need no order, so every subtask has one of these. */
final class CopyWriter implements AutoCloseable {
    private static final int MAX_ROWS = 20_000;
    private static final long MAX_HEAP_BYTES = 8L << 20;

    private final Scope scope;
    private final Supplier<TargetSession> sessions;
    private final Map<TablePlan, List<Row>> waiting = new LinkedHashMap<>();
    private @Nullable TargetSession session;
    private int rows;
    private long heapBytes;
    private long copiedRows;

    CopyWriter(Scope scope, Supplier<TargetSession> sessions, long copiedRows) {
        this.scope = scope;
        this.sessions = sessions;
        this.copiedRows = copiedRows;
    }

    void add(Element.Copied copied) {
        waiting.computeIfAbsent(scope.table(copied.key().table()), table -> new ArrayList<>())
                .add(copied.row());
        heapBytes += copied.row().heapBytes();
        if (++rows >= MAX_ROWS || heapBytes >= MAX_HEAP_BYTES) {
            flush();
        }
    }

    /** Commits what waits. With nothing to commit it gives up its connection, since the copy may be over. */
    void checkpoint() {
        if (rows > 0) {
            flush();
        } else {
            close();
        }
    }

    /** The progress row's count, as this writer last saw it. */
    long copiedRows() {
        return copiedRows;
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
            session = null;
        }
    }

    private void flush() {
        if (session == null) {
            session = sessions.get();
        }
        copiedRows = session.load(waiting);
        waiting.clear();
        rows = 0;
        heapBytes = 0;
    }
}
