package io.penstock.sinks;

import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.jspecify.annotations.Nullable;

/** What Flink says of a snapshot. */
public final class Snapshots {
    private Snapshots() {}

    /** Its path; null for a checkpoint. */
    public static @Nullable String savepointIn(CheckpointOptions options) {
        return options.getCheckpointType().isSavepoint()
                ? AbstractFsCheckpointStorageAccess.decodePathFromReference(options.getTargetLocation())
                        .toString()
                : null;
    }
}
