package io.penstock.sinks;

import io.penstock.model.stream.Element;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes the rows of tables that are copied again to the target, in bounded pieces. */
final class RecopyWriter {
    private static final int MAX_ROWS = 20_000;
    private static final long MAX_HEAP_BYTES = 16L << 20;

    private final TargetSession target;
    private final long epoch;
    private final Scope scope;
    private final List<Row> rows = new ArrayList<>();
    private @Nullable TablePlan table;

    private long heapBytes;

    RecopyWriter(TargetSession target, long epoch, Element.Recopy recopy) {
        this.target = target;
        this.epoch = epoch;
        this.scope = recopy.scope();
        target.createAwaited(epoch, scope, recopy.blueprint());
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
            target.beginRecopy(epoch, table);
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
        target.addRecopied(table, rows);
        rows.clear();
        heapBytes = 0;
    }
}
