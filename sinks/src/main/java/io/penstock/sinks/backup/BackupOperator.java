package io.penstock.sinks.backup;

import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sinks.SinkFailures;
import io.penstock.sinks.SinkWaits;
import io.penstock.sinks.Snapshots;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** The backup sink of a pipeline that has one scope. */
public final class BackupOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Element, Void> {
    private static final long serialVersionUID = 1L;

    private final BackupSettings settings;
    private final Position.Format positions;
    private final String newLineage;

    private transient ListState<byte[]> state;
    private transient ScopeBackup backup;

    private BackupOperator(BackupSettings settings, Position.Format positions, String newLineage) {
        this.settings = settings;
        this.positions = positions;
        this.newLineage = newLineage;
    }

    /** The lineage, and whether the copy is seeded from the backup, count only when there is no state to restore. */
    public static void attach(
            DataStream<Element> writes,
            BackupSettings settings,
            Scope scope,
            Position.Format positions,
            String newLineage,
            boolean seeded) {
        writes.transform("Backup copy", writes.getType(), new CopyFilesOperator(settings, scope, newLineage, seeded))
                .uid("penstock-backup-copy")
                .transform("Backup", Types.VOID, new BackupOperator(settings, positions, newLineage))
                .setParallelism(1)
                .uid("penstock-backup");
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("backup", BytePrimitiveArraySerializer.INSTANCE));
        backup = new ScopeBackup(
                settings,
                positions,
                SinkWaits.of(WaitMeter.Party.STORE, getMetricGroup()),
                BackupState.restore(state.get(), BackupState.initial(newLineage, false)));
    }

    @Override
    public void open() throws Exception {
        super.open();
        MetricGroup group = getMetricGroup().addGroup("penstock");
        group.gauge("backupWindow", (Gauge<Long>)
                () -> backup.writer().map(ChainWriter::newestWindow).orElse(-1L));
        group.gauge("backupOpenMillis", (Gauge<Long>)
                () -> backup.writer().map(ChainWriter::openMillis).orElse(0L));
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        try {
            if (record.getValue() instanceof Element.Note note) {
                backup.take(note.text());
            } else {
                backup.accept(record.getValue());
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }

    /** Only this form of the call tells a savepoint from a checkpoint. */
    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory factory)
            throws Exception {
        try {
            state.update(List.of(backup.checkpoint(Snapshots.savepointIn(options))));
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
        return super.snapshotState(checkpointId, timestamp, options, factory);
    }

    @Override
    public void close() throws Exception {
        if (backup != null) {
            backup.close();
        }
        super.close();
    }
}
