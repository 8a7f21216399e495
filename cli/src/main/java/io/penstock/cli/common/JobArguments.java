package io.penstock.cli.common;

import io.penstock.backup.BackupAccess;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.sinks.backup.admin.BackupSettings;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a pipeline's job runs, for the commands that ask it for a savepoint, or stop it. */
public final class JobArguments {
    @Mixin
    private final ClusterArgument cluster = new ClusterArgument();

    @Option(
            names = "--savepoint-dir",
            paramLabel = "DIR",
            description =
                    "Where savepoints go. Default: the cluster's directory for them, or savepoints in the state directory.")
    private @Nullable String directory;

    /** Their labels are looked for in that scope's backup. */
    public Savepoints savepoints(Pipeline pipeline, @Nullable PipelineScope block, StateDirectory state) {
        BackupAccess backup = Optional.ofNullable(block)
                .flatMap(PipelineScope::backupSettings)
                .map(BackupSettings::access)
                .orElse(null);
        return new Savepoints(
                pipeline.name(),
                backup,
                cluster.flink(state, "take a savepoint"),
                cluster().isPresent() || (directory != null && directory.contains(":/"))
                        ? directory
                        : StateDirectory.flinkPath(directory == null ? state.savepoints() : Path.of(directory)));
    }

    /** Returns nothing for an embedded job. */
    public Optional<FlinkRest> cluster() {
        return cluster.cluster();
    }

    public FlinkRest flink(StateDirectory state, String what) {
        return cluster.flink(state, what);
    }

    public @Nullable String savepointDirectory() {
        return directory;
    }
}
