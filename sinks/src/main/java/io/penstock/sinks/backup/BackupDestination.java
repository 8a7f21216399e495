package io.penstock.sinks.backup;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupProgress;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.destination.CopySink;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.engine.Progress;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A scope's chain of Parquet windows.
 *
 * @param scope as the job was planned
 */
public record BackupDestination(BackupSettings settings, Scope scope, Position.Format positions)
        implements Destination {
    public static final String KIND = "backup";

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    public WaitMeter.Party party() {
        return WaitMeter.Party.STORE;
    }

    /** A backup counts the log's events, and needs to hear when its commits are confirmed. */
    @Override
    public boolean needsEveryTransaction() {
        return true;
    }

    @Override
    public Map<String, Long> gauges() {
        return Map.of(BackupLogSink.WINDOW, -1L, BackupLogSink.OPEN_MILLIS, 0L);
    }

    @Override
    public SinkProgress progress() {
        return new BackupProgress(settings, scope, positions);
    }

    @Override
    public long epoch() {
        try (BackupAdmin admin = new BackupAdmin(settings)) {
            return admin.progress().map(Progress::epoch).orElse(0L);
        }
    }

    @Override
    public CopySink openCopy(SinkContext context, String lineage, long rowsSeen, Consumer<byte[]> notes) {
        return new BackupCopySink(settings, scope, lineage, context.waits().apply(party()), notes);
    }

    @Override
    public LogSink openLog(SinkContext context, byte[] state) {
        return new BackupLogSink(settings, positions, context, BackupState.read(state));
    }

    @Override
    public PenstockException diverged(String evidence) {
        return settings.diverged(evidence);
    }
}
