package io.penstock.cli.common;

import io.penstock.backup.BackupAccess;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.sinks.backup.BackupSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a pipeline's job runs, for the commands that ask it for a savepoint, or stop it. */
public final class JobArguments {
    @Option(
            names = "--cluster",
            paramLabel = "URL",
            description =
                    "The REST address of the job's cluster, such as http://flink:8081. Default: the embedded job in the state directory.")
    private @Nullable String cluster;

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
        if (cluster != null) {
            return new Savepoints(pipeline.name(), backup, new FlinkRest(address(cluster)), directory);
        }
        URI embedded = state.restAddress()
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_RUNNING,
                        "Cannot take a savepoint: no job is running with the state in %s. Start it, or give its --state-dir or its --cluster."
                                .formatted(state.root())));
        return new Savepoints(
                pipeline.name(),
                backup,
                new FlinkRest(embedded),
                directory != null && directory.contains(":/")
                        ? directory
                        : StateDirectory.flinkPath(directory == null ? state.savepoints() : Path.of(directory)));
    }

    /** Empty for an embedded job. */
    public Optional<FlinkRest> cluster() {
        return Optional.ofNullable(cluster).map(url -> new FlinkRest(address(url)));
    }

    public @Nullable String savepointDirectory() {
        return directory;
    }

    public static URI address(String text) {
        String url = text.contains("://") ? text : "http://" + text;
        if (!url.matches("https?://([\\w.-]+|\\[[\\da-fA-F:.]+])(:\\d{1,5})?(/[\\w./-]*)?")
                || URI.create(url).getHost() == null) {
            throw Arguments.wrong(
                    "Cannot read --cluster. Write the address of Flink's REST API, such as http://flink:8081.");
        }
        return URI.create(url);
    }
}
