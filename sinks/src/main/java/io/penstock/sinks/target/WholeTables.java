package io.penstock.sinks.target;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSession;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rows of copy-only tables, which may have no key by which a second reading could replace the first. Such a table is one
 * chunk, so all of it comes to one subtask between two barriers. It waits here, on disk if need be, for the next one.
 */
final class WholeTables implements AutoCloseable {

    private final Scope scope;
    private final long maxHeapBytes;
    private final SpillQueue rows;
    private final Set<TablePlan> tables = new LinkedHashSet<>();

    WholeTables(Scope scope, Path spillDirectory, long maxHeapBytes) {
        this.scope = scope;
        this.maxHeapBytes = maxHeapBytes;
        this.rows = new SpillQueue(spillDirectory, 0);
    }

    void add(Element.Copied copied) {
        tables.add(scope.table(copied.key().table()));
        rows.add(copied);
    }

    boolean isEmpty() {
        return tables.isEmpty();
    }

    /** Returns how many rows the progress row now counts as copied. */
    long commitTo(TargetSession target) {
        long copied = target.replace(tables, this::nextBatch);
        tables.clear();
        return copied;
    }

    @Override
    public void close() {
        rows.close();
    }

    private Map<TablePlan, List<Row>> nextBatch() {
        Map<TablePlan, List<Row>> batch = new LinkedHashMap<>();
        long heapBytes = 0;
        for (int count = 0;
                count < TargetCopySink.MAX_ROWS && heapBytes < maxHeapBytes && rows.peek() != null;
                count++) {
            Element.Copied copied = (Element.Copied) requireNonNull(rows.poll());
            batch.computeIfAbsent(scope.table(copied.key().table()), table -> new ArrayList<>())
                    .add(copied.row());
            heapBytes += copied.row().heapBytes();
        }
        return batch;
    }
}
