package io.penstock.sinks.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.DataFiles;
import io.penstock.backup.manifest.Json;
import io.penstock.model.PenstockException;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sinks.SinkFailures;
import io.penstock.sinks.SinkWaits;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes copied rows to files, in every subtask, and passes the log on. A file's entry goes downstream ahead of the barrier,
 * so a checkpoint lists exactly the chunks that it covers.
 */
final class CopyFilesOperator extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<Element, Element> {
    /** A note that is no file's entry says that so many more rows have come. */
    static final int ROWS_PER_NOTE = 10_000;

    private static final long serialVersionUID = 1L;

    private final BackupSettings settings;
    private final Scope scope;
    private final String newLineage;
    private final boolean seeded;

    private transient ListState<byte[]> state;
    private transient WaitMeter waits;
    private transient BackupState restored;
    private transient @Nullable BackupAdmin admin;
    private transient @Nullable DataFiles files;
    private transient long rows;

    CopyFilesOperator(BackupSettings settings, Scope scope, String newLineage, boolean seeded) {
        this.settings = settings;
        this.scope = scope;
        this.newLineage = newLineage;
        this.seeded = seeded;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        waits = SinkWaits.of(WaitMeter.Party.STORE, getMetricGroup());
        state = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("backup-copy", BytePrimitiveArraySerializer.INSTANCE));
        restored = BackupState.restore(state.get(), BackupState.initial(newLineage, seeded));
    }

    @Override
    public void processElement(StreamRecord<Element> record) {
        if (!(record.getValue() instanceof Element.Copied copied)) {
            output.collect(record);
            return;
        }
        try {
            if (!restored.seeded()) {
                files().addRow(scope.table(copied.key().table()), copied.row());
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
        if (++rows % ROWS_PER_NOTE == 0) {
            note("");
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        try {
            if (files != null) {
                files.finish();
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.update(List.of(Json.write(restored)));
    }

    @Override
    public void close() throws Exception {
        if (files != null) {
            files.close();
        }
        if (admin != null) {
            admin.close();
        }
        super.close();
    }

    private DataFiles files() {
        if (files == null) {
            BackupAdmin opened = new BackupAdmin(settings, waits);
            admin = opened;
            opened.requireLineage(restored.lineage());
            if (opened.tip().isPresent()) {
                throw settings.diverged("its copy is whole, and the checkpoint is from the middle of it");
            }
            files = DataFiles.forCopy(
                    opened.backup(), restored.lineage(), file -> note(new String(Json.write(file), UTF_8)));
        }
        return files;
    }

    private void note(String text) {
        output.collect(new StreamRecord<>(new Element.Note(text)));
    }
}
