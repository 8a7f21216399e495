package io.penstock.job.run.cluster;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Label;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Takes and deletes the savepoints of a running pipeline. The job itself labels the window that each one closes.
 *
 * @param access to the backup whose labels count, if there is one
 * @param directory null for the cluster's default one
 */
public record Savepoints(
        String pipelineName,
        @Nullable BackupAccess access,
        FlinkRest flink,
        @Nullable String directory) {
    /** A read-back, or a restart, keeps a scope from being live for a moment. */
    private static final Duration LIVE_WAIT = Duration.ofSeconds(30);

    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);

    /** The label is null without a backup, and during the copy. */
    public record Taken(String path, @Nullable Label label) {
        public boolean isRestorePoint() {
            return label != null && label.restorePoint();
        }
    }

    /** Takes a savepoint that is a restore point, if one can be had within a while. Otherwise it returns the last that was tried. */
    public Taken take() {
        Deadline deadline = Deadline.after(LIVE_WAIT);
        while (true) {
            Taken taken = takeAny();
            if (taken.label() == null || taken.isRestorePoint() || deadline.hasPassed()) {
                return taken;
            }
            dispose(taken.path());
            Deadline.rest(BETWEEN_TRIES);
        }
    }

    public Taken takeAny() {
        String path = flink.savepoint(flink.findJob(FlinkSettings.jobName(pipelineName)), directory);
        try (Backup backup = openBackup()) {
            return new Taken(
                    path, backup == null ? null : Label.find(backup, path).orElse(null));
        }
    }

    /** Deletes the savepoint and its label. */
    public void dispose(String path) {
        flink.dispose(path);
        try (Backup backup = openBackup()) {
            if (backup != null) {
                Label.find(backup, path).ifPresent(label -> backup.store().delete(label.key()));
            }
        }
    }

    private @Nullable Backup openBackup() {
        return access == null ? null : access.open();
    }
}
