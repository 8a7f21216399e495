package io.penstock.job.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.api.ScopedChange;
import io.penstock.model.Position;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TableShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Turns the ordered log into changes that stand by themselves. */
final class ChangeEmitter implements FlatMapFunction<Element, ScopedChange>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private Scope scope;
    private final Position.Format positions;

    private transient Map<Long, ChangeLayout> layouts;
    private transient ListState<Boolean> started;
    private transient boolean restored;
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
        started = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("started-v1", BooleanSerializer.INSTANCE));
        restored = context.isRestored();
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        started.update(List.of(true));
    }

    @Override
    public void flatMap(Element element, Collector<ScopedChange> out) {
        if (element instanceof Element.Copied copied) {
            out.collect(new TableChange(layoutOf(copied.key()), ScopedChange.Kind.COPY, copied.row(), null));
        } else if (element instanceof Element.Write write) {
            // Only a run that was undone can have left a sink outside Flink with a row that the state does not know of.
            if (write.move() != Move.NONE || restored) {
                out.collect(changeOf(write));
            }
        } else if (element instanceof Element.Begin begin) {
            position = requireNonNull(position).plus(begin.transaction());
            commitMillis = begin.transaction().commitMillis();
            commit = null;
        } else if (element instanceof Element.Resume resume) {
            position = positions.parse(resume.position());
            reshape(resume.scope().shapes());
        } else if (element instanceof Element.Schema schema) {
            reshape(schema.scope().shapes());
        }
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
