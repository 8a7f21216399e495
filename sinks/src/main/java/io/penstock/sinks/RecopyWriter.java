package io.penstock.sinks;

import io.penstock.model.stream.Element;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes the rows of tables that are copied again to the target, in bounded pieces. */
final class RecopyWriter {
    private static final int MAX_ROWS = 20_000;
    private static final long MAX_HEAP_BYTES = 16L << 20;

    private final TargetSession target;

    private final Scope scope;
    private final List<Row> rows = new ArrayList<>();
    private @Nullable TablePlan table;

    private long heapBytes;

    RecopyWriter(TargetSession target, long epoch, Scope current, Element.Recopy recopy) {
        this.target = target;

        this.scope = recopy.scope();
        Map<Long, String> copying = new HashMap<>();
        current.awaited().stream()
                .filter(next -> scope.has(next.plan().id()))
                .forEach(next -> copying.put(next.plan().id(), next.reason()));
        target.beginCopies(
                epoch,
                new Scope(scope.name(), scope.tables(), scope.awaited(), copying),
                scope.only(next -> copying.containsKey(next.id())).tables(),
                recopy.blueprint());
    }

    void accept(Element element) {
        if (element instanceof Element.Recopied copied) {
            rows.add(copied.row());
            heapBytes += copied.row().heapBytes();
            if (rows.size() >= MAX_ROWS || heapBytes >= MAX_HEAP_BYTES) {
                flush();
            }
        } else {
            flush();
            table = scope.table(((Element.Truncate) element).table());
        }
    }

    /** Returns the scope with its new tables. */
    Scope finish() {
        flush();
        return scope;
    }

    private void flush() {
        if (table == null) {
            return;
        }
        target.addCopied(table, rows);
        rows.clear();
        heapBytes = 0;
    }
}
