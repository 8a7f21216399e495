package io.penstock.connector.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.api.ScopedChange;
import io.penstock.job.stream.ChangeLayout;
import io.penstock.job.stream.TableChange;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.table.TableShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Turns the ordered log into changes that stand by themselves. */
final class ChangeEmitter extends RichFlatMapFunction<Element, ScopedChange> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private Scope scope;
    private final Position.Format positions;

    private transient Map<Long, ChangeLayout> layouts;
    // Whether a run that went on from this state could copy rows and then be undone.
    private transient ListState<Boolean> copyAtRisk;
    private transient boolean restored;
    private transient boolean copyWasUndone;
    // The head is null if the source cannot say how far an undone run has read.
    private transient @Nullable Position head;
    private transient boolean mayBeRepeat;
    private transient @Nullable Position position;
    private transient TableChange.@Nullable Commit commit;
    private transient long commitMillis;

    ChangeEmitter(Scope scope, Position.Format positions) {
        this.scope = scope;
        this.positions = positions;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        layouts = new HashMap<>();
        // Flink tells only a task that has some state that it was restored.
        copyAtRisk = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("started-v1", BooleanSerializer.INSTANCE));
        restored = context.isRestored();
        for (boolean atRisk : copyAtRisk.get()) {
            copyWasUndone |= atRisk;
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        // Only the first subtask knows that the log has begun.
        copyAtRisk.update(List.of(
                restored
                        ? copyWasUndone
                        : position == null && getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0));
    }

    @Override
    public void flatMap(Element element, Collector<ScopedChange> out) {
        switch (element.kind()) {
            case COPIED -> {
                Element.Copied copied = (Element.Copied) element;
                out.collect(new TableChange(layoutOf(copied.key()), ScopedChange.Kind.COPY, copied.row(), null));
            }
            case WRITE -> {
                Element.Write write = (Element.Write) element;
                if (write.move() != Move.NONE || mayHaveBeenGiven(write)) {
                    out.collect(changeOf(write));
                }
            }
            case BEGIN -> {
                Transaction transaction = ((Element.Begin) element).transaction();
                position = requireNonNull(position).plus(transaction);
                commitMillis = transaction.commitMillis();
                commit = null;
                mayBeRepeat = restored && (head == null || head.contains(transaction));
            }
            case RESUME -> {
                ScopeStart start = ((Element.Resume) element).start();
                position = positions.parse(start.position());
                // Linked rows can be found before the log has told any time.
                commitMillis = System.currentTimeMillis();
                head = start.head() == null ? null : positions.parse(start.head());
                reshape(start.plans().shapes());
            }
            case SCHEMA -> reshape(((Element.Schema) element).plans().shapes());
            // A TRUNCATE has been swept into deletes.
            case COMMIT, TRUNCATE, HORIZON, MARKER, LINKING -> {}
            case CHANGE, DEPARTURE, ARCHIVED_KEY, STRUCTURE, COPY_START, CHUNK_END, ADVANCE, NOTE, LINKED_CHANGE ->
                throw element.misplaced();
        }
    }

    /**
     * Only a run that was undone can have left a sink outside Flink with a row that the state does not know of: one that it
     * copied, or read back. Any other such delete would give away the key of a row that never matched.
     */
    private boolean mayHaveBeenGiven(Element.Write precaution) {
        return precaution.horizon() == null ? copyWasUndone : mayBeRepeat;
    }

    private TableChange changeOf(Element.Write write) {
        if (commit == null) {
            commit = new TableChange.Commit(
                    commitMillis, requireNonNull(position).text());
        }
        ChangeLayout layout = layoutOf(write.key());
        Row row = write.row();
        return row == null
                ? new TableChange(layout, ScopedChange.Kind.OUT, layout.rowOf(write.key()), commit)
                : new TableChange(
                        layout, write.move() == Move.IN ? ScopedChange.Kind.IN : ScopedChange.Kind.STAY, row, commit);
    }

    private ChangeLayout layoutOf(RowKey key) {
        return layouts.computeIfAbsent(
                key.table(), table -> ChangeLayout.of(scope.table(table).output()));
    }

    private void reshape(Map<Long, TableShape> shapes) {
        scope = scope.reshaped(shapes);
        layouts.clear();
    }
}
