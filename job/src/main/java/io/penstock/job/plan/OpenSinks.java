package io.penstock.job.plan;

import io.penstock.job.pipeline.PipelineScope;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.engine.TargetAdmin;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Connections to one scope's target and backup.
 *
 * @param block with its stored name
 */
record OpenSinks(
        PipelineScope block,
        @Nullable TargetAdmin target,
        @Nullable BackupAdmin backup,
        StoredProgress stored) implements AutoCloseable {
    static OpenSinks of(PipelineScope block) {
        TargetAdmin target = block.target() == null ? null : block.openTarget();
        BackupAdmin backup = null;
        String name;
        try {
            name = StoredNames.find(block, target);
            if (name.equals(block.name())) {
                backup = block.backupSettings().map(BackupAdmin::new).orElse(null);
                return new OpenSinks(block, target, backup, StoredProgress.read(target, backup));
            }
        } catch (RuntimeException e) {
            close(target, backup);
            throw e;
        }
        close(target, null);
        return of(block.named(name));
    }

    /** Returns whether one of the two sinks has been written, and the other holds nothing of the scope. */
    boolean isPartlyBegun() {
        return stored.written().isPresent()
                && target != null
                && backup != null
                && stored.target().isPresent() != stored.backup().isPresent();
    }

    @Override
    public void close() {
        close(target, backup);
    }

    private static void close(@Nullable TargetAdmin target, @Nullable BackupAdmin backup) {
        Optional.ofNullable(target).ifPresent(TargetAdmin::close);
        Optional.ofNullable(backup).ifPresent(BackupAdmin::close);
    }
}
