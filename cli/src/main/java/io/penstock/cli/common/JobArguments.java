package io.penstock.cli.common;

import io.penstock.cli.cutover.ClusterJob;
import io.penstock.cli.cutover.Cutover;
import io.penstock.cli.cutover.EmbeddedRun;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.net.URI;
import java.nio.file.Path;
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

    public Savepoints savepoints(Pipeline pipeline, StateDirectory state) {
        if (cluster != null) {
            return new Savepoints(pipeline, new FlinkRest(address(cluster)), directory);
        }
        URI embedded = state.restAddress()
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_RUNNING,
                        "Cannot take a savepoint: no job is running with the state in %s. Start it, or give its --state-dir or its --cluster."
                                .formatted(state.root())));
        return new Savepoints(
                pipeline,
                new FlinkRest(embedded),
                directory != null && directory.contains(":/")
                        ? directory
                        : StateDirectory.flinkPath(directory == null ? state.savepoints() : Path.of(directory)));
    }

    public Cutover.Job job(Pipeline pipeline, StateDirectory state) {
        return cluster == null
                ? new EmbeddedRun(state)
                : new ClusterJob(
                        new FlinkRest(address(cluster)), FlinkSettings.jobName(pipeline.fileName()), directory);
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
