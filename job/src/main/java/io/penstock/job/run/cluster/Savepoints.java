package io.penstock.job.run.cluster;

import io.penstock.backup.Backup;
import io.penstock.backup.Label;
import io.penstock.job.engines.Engines;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.Deadline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Takes and deletes the savepoints of a running pipeline. The job itself labels the window that each one closes.
 *
 * @param directory null for the cluster's default one
 */
public record Savepoints(
        Pipeline pipeline, FlinkRest flink, @Nullable String directory) {
    /** A read-back, or a restart, keeps a scope from being live for a moment. */
    private static final Duration LIVE_WAIT = Duration.ofSeconds(30);

    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);

    /** The label is null without a backup, and during the copy. */
    public record Taken(String path, @Nullable Label label) {
        public boolean isRestorePoint() {
            return label != null && label.restorePoint();
        }
    }

    /** One that is a restore point, if it can be had within a while; else the last that was tried. */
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
        String path = flink.savepoint(flink.findJob(FlinkSettings.jobName(pipeline.fileName())), directory);
        try (Backup backup = openBackup()) {
            return new Taken(
                    path, backup == null ? null : Label.find(backup, path).orElse(null));
        }
    }

    /** With its label. */
    public void dispose(String path) {
        flink.dispose(path);
        try (Backup backup = openBackup()) {
            if (backup != null) {
                Label.find(backup, path).ifPresent(label -> backup.store().delete(label.key()));
            }
        }
    }

    private @Nullable Backup openBackup() {
        return Engines.backup(pipeline)
                .map(settings -> settings.access().open())
                .orElse(null);
    }
}
