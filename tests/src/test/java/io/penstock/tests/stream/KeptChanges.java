package io.penstock.tests.stream;

import io.penstock.api.ScopedChange;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Keeps a stream's rows, each after its table's name, and fails for good on a change of the wrong kind. */
public final class KeptChanges extends Kept<ScopedChange> {
    private boolean restored;

    private KeptChanges(String id) {
        super(id);
    }

    public static void attach(DataStream<ScopedChange> changes, String id) {
        changes.addSink(new KeptChanges(id)).setParallelism(1).uid(id);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        super.initializeState(context);
        restored = context.isRestored();
    }

    @Override
    public void invoke(ScopedChange change, Context context) {
        String table = change.table().replace("public.", "");
        boolean out = change.kind() == ScopedChange.Kind.OUT;
        boolean held =
                put(table + change.key(), out ? null : table + "|" + print(change.row().values().stream())) != null;
        boolean copied = change.kind() == ScopedChange.Kind.COPY;
        boolean fits = out ? held || restored : held == (change.kind() == ScopedChange.Kind.STAY);
        if (!fits || copied != (change.position() == null) || copied != (change.commitTime() == null)) {
            throw new SuppressRestartsException(
                    new AssertionError(change + " came for a row that was" + (held ? "" : " not") + " held"));
        }
    }
}
