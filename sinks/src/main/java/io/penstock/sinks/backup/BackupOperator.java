package io.penstock.sinks.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.backup.Link;
import io.penstock.backup.WindowStarts;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sinks.SinkFailures;
import io.penstock.sinks.SinkWaits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The backup sink. It publishes windows as they close, not at checkpoints; a checkpoint holds the one that is open. */
public final class BackupOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Element, Void> {
    private static final long serialVersionUID = 1L;

    private final BackupSettings settings;
    private final Scope scope;
    private final Position.Format positions;
    private final String newLineage;

    private transient ListState<byte[]> state;
    private transient WaitMeter waits;
    private transient BackupState restored;
    private transient List<FileEntry> copied;
    private transient long copiedRows;
    private transient @Nullable BackupAdmin admin;
    private transient @Nullable Reporter reporter;
    private transient volatile @Nullable ChainWriter writer;

    private BackupOperator(BackupSettings settings, Scope scope, Position.Format positions, String newLineage) {
        this.settings = settings;
        this.scope = scope;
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
                .transform("Backup", Types.VOID, new BackupOperator(settings, scope, positions, newLineage))
                .setParallelism(1)
                .uid("penstock-backup");
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        waits = SinkWaits.of(WaitMeter.Party.STORE, getMetricGroup());
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("backup", BytePrimitiveArraySerializer.INSTANCE));
        restored = BackupState.restore(state.get(), BackupState.initial(newLineage, false));
        copied = new ArrayList<>(restored.copied());
        copiedRows = rowsInFiles();
    }

    @Override
    public void open() throws Exception {
        super.open();
        MetricGroup group = getMetricGroup().addGroup("penstock");
        group.gauge("backupWindow", (Gauge<Long>)
                () -> Optional.ofNullable(writer).map(ChainWriter::newestWindow).orElse(-1L));
        group.gauge("backupOpenMillis", (Gauge<Long>)
                () -> Optional.ofNullable(writer).map(ChainWriter::openMillis).orElse(0L));
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        try {
            Element element = record.getValue();
            if (element instanceof Element.Note note) {
                take(note.text());
            } else if (element instanceof Element.Resume resume) {
                writer = resume(resume);
            } else {
                requireNonNull(writer).accept(element);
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
            Draft draft = writer == null ? restored.draft() : writer.checkpoint(savepointIn(options));
            state.update(List.of(Json.write(new BackupState(
                    BackupState.FORMAT, restored.lineage(), false, draft == null ? copied : List.of(), draft))));
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
        return super.snapshotState(checkpointId, timestamp, options, factory);
    }

    @Override
    public void close() throws Exception {
        if (writer != null) {
            writer.close();
        }
        if (admin != null) {
            admin.close();
        }
        super.close();
    }

    private static @Nullable String savepointIn(CheckpointOptions options) {
        return options.getCheckpointType().isSavepoint()
                ? AbstractFsCheckpointStorageAccess.decodePathFromReference(options.getTargetLocation())
                        .toString()
                : null;
    }

    private void take(String note) throws IOException {
        if (note.isEmpty()) {
            copiedRows += CopyFilesOperator.ROWS_PER_NOTE;
        } else {
            copied.add(Json.read(note.getBytes(UTF_8), FileEntry.class));
        }
        reporter().copied(Math.max(copiedRows, rowsInFiles()));
    }

    private ChainWriter resume(Element.Resume resume) {
        admin().requireLineage(restored.lineage());
        Link tip = admin().tip().orElse(null);
        if (tip != null
                && !resume.sinkPositions()
                        .contains(
                                positions.parse(tip.manifest().end().position()).text())) {
            // Transactions that we must skip would not be stamped as replayed.
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot resume yet: another job has just written to the backup in %s. Stop that job."
                            .formatted(settings.access().location()));
        }
        Scope now = scope.reshaped(resume.shapes());
        reporter()
                .resumed(
                        resume.epoch(),
                        rowsInFiles(),
                        resume.sinkPositions().stream().map(positions::parse).toList());
        return new ChainWriter(
                settings, admin().backup(), reporter(), now, positions, resume, tip, draftAfter(tip, now, resume));
    }

    /** The checkpoint's own window, unless that has been published since: its files are then listed already, or never will be. */
    private Draft draftAfter(@Nullable Link tip, Scope now, Element.Resume resume) {
        Draft saved = restored.draft();
        long next = tip == null ? 0 : tip.window() + 1;
        if (saved != null && saved.manifest().window() >= next) {
            Manifest open = saved.manifest();
            if (open.window() > next || !Objects.equals(open.parent(), tip == null ? null : tip.hash())) {
                throw settings.diverged("the checkpoint saw window %d there, which is gone or is another by now"
                        .formatted(open.window() - 1));
            }
            return saved;
        }
        return new Draft(
                tip == null
                        ? WindowStarts.first(
                                settings.origin(restored.lineage()),
                                new Manifest.End(resume.position(), resume.horizon(), false, resume.notes()),
                                now,
                                copied)
                        : WindowStarts.after(
                                tip, tip.manifest().definition(), tip.manifest().tables()),
                0,
                false);
    }

    private long rowsInFiles() {
        return copied.stream().mapToLong(FileEntry::rows).sum();
    }

    private BackupAdmin admin() {
        if (admin == null) {
            admin = new BackupAdmin(settings, waits);
        }
        return admin;
    }

    private Reporter reporter() {
        if (reporter == null) {
            reporter = new Reporter(admin().backup(), restored.lineage(), settings.alone());
        }
        return reporter;
    }
}
