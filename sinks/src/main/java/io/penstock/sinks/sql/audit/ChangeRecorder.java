package io.penstock.sinks.sql.audit;

import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.ChangeWatch.Written;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.Translation;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A writer's part of a cutover's watch. It does nothing while there is none. Its writer must hold the progress row. */
public final class ChangeRecorder {
    private static final int MAX_WAITING_BYTES = 256 << 10;

    private final TargetDatabase database;
    private final ChangesTable table;
    private final List<Written> waiting = new ArrayList<>();
    private final Map<TablePlan, PlainTable> onTarget = new HashMap<>();
    private long waitingBytes;
    private ChangesTable.@Nullable Watch watch;
    private Map<String, List<String>> keptColumns = Map.of();

    public ChangeRecorder(TargetDatabase database) {
        this.database = database;
        this.table = new ChangesTable(database);
    }

    /** The job calls this after the last write of a transaction. If a watch has begun, it says that it will note the writes of every later one. */
    public void listen(long epoch) throws SQLException {
        flush();
        look();
        if (watch != null && watch.heardEpoch() != epoch) {
            table.noteHeard(watch, epoch);
        }
    }

    /** This is called before the changes are written. */
    public void note(TablePlan plan, Translation translation, TableChanges changes) throws SQLException {
        if (watch == null) {
            return;
        } else if (changes.truncated() || plan.copyOnly()) {
            noteWhole(plan);
            return;
        }
        Set<RowKey> keys = new LinkedHashSet<>(changes.removed());
        changes.patches().forEach(row -> keys.add(plan.keyOfOutputRow(row)));
        List<Row> former = former(plan, translation, keys);
        changes.rows().forEach(row -> keys.add(plan.keyOfOutputRow(row)));
        waiting.add(new Written(plan.name().toString(), false, List.copyOf(keys), former));
        waitingBytes +=
                keys.stream().mapToLong(key -> Long.BYTES + key.sizeBytes()).sum()
                        + former.stream().mapToLong(Row::heapBytes).sum();
        if (waitingBytes >= MAX_WAITING_BYTES) {
            flush();
        }
    }

    public void noteWhole(TablePlan plan) {
        Written note = new Written(plan.name().toString(), true, List.of(), List.of());
        if (watch != null && !waiting.contains(note)) {
            waiting.add(note);
        }
    }

    /** This is called before each commit. */
    public void flush() throws SQLException {
        if (watch != null && !waiting.isEmpty() && !table.add(watch.id(), waiting)) {
            watch = null;
        }
        waiting.clear();
        waitingBytes = 0;
    }

    void look() throws SQLException {
        ChangesTable.Watch stored = table.watch().filter(any -> !any.isFull()).orElse(null);
        if (stored != null && (watch == null || watch.id() != stored.id())) {
            keptColumns = table.keptColumns(stored);
        }
        onTarget.clear();
        watch = stored;
    }

    /** A table that has lost one of the kept columns has another definition too, which ends the cutover's use of these notes. */
    private List<Row> former(TablePlan plan, Translation translation, Set<RowKey> keys) {
        List<String> kept = keptColumns.get(plan.name().toString());
        List<String> names = plan.output().columnNames();
        if (kept == null || keys.isEmpty() || !names.containsAll(kept)) {
            return List.of();
        }
        PlainTable whole = onTarget.computeIfAbsent(plan, first -> SqlTargetAudit.tableOf(database, plan));
        List<Row> rows = new ArrayList<>();
        database.plain()
                .find(
                        whole.narrowed(kept.stream().map(names::indexOf).toList(), whole.key()),
                        keys.stream().map(translation::onTarget).toList(),
                        rows::add);
        return rows;
    }
}
