package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.model.position.Phase;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import java.util.Optional;

/**
 * The target's progress, which is not live until the backup is as far. After a crash the target can be ahead, and look caught up
 * while the backup still waits for the log to come again.
 */
public final class TargetAndBackup implements ProgressReader {
    private final ProgressReader target;
    private final BackupSettings settings;
    private long levelEpoch = -1;

    /** Takes the target's reader over. */
    public TargetAndBackup(ProgressReader target, BackupSettings settings) {
        this.target = target;
        this.settings = settings;
    }

    @Override
    public Optional<Progress> progress() {
        return target.progress()
                .map(progress -> progress.phase() != Phase.LIVE || isLevel(progress)
                        ? progress
                        : progress.withPhase(Phase.CATCHING_UP));
    }

    @Override
    public BuildStatus building() {
        return target.building();
    }

    @Override
    public Optional<TableName> cutoverNote() {
        return target.cutoverNote();
    }

    @Override
    public void close() {
        target.close();
    }

    private boolean isLevel(Progress progress) {
        if (levelEpoch != progress.epoch()) {
            try (Backup backup = settings.access().open()) {
                levelEpoch = Report.read(backup, progress.lineage()).epoch();
            }
        }
        return levelEpoch == progress.epoch();
    }
}
