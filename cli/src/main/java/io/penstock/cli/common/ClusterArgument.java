package io.penstock.cli.common;

import io.penstock.job.flink.FlinkRest;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a pipeline's job runs. */
public final class ClusterArgument {
    @Option(
            names = "--cluster",
            paramLabel = "URL",
            description =
                    "The REST address of the job's cluster, such as http://flink:8081. Default: the embedded job in the state directory.")
    private @Nullable String cluster;

    /** Returns nothing for an embedded job. */
    public Optional<FlinkRest> cluster() {
        return Optional.ofNullable(cluster).map(url -> new FlinkRest(address(url)));
    }

    /** The cluster's, or that of the embedded job, which must be running. */
    public FlinkRest flink(StateDirectory state, String what) {
        return cluster()
                .or(() -> state.restAddress().map(FlinkRest::new))
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_RUNNING,
                        "Cannot %s: no job is running with the state in %s. Start it with `penstock run FILE`, or give its --state-dir or its --cluster."
                                .formatted(what, state.root())));
    }

    private static URI address(String text) {

        String url = text.contains("://") ? text : "http://" + text;
        if (!url.matches("https?://([\\w.-]+|\\[[\\da-fA-F:.]+])(:\\d{1,5})?(/[\\w./-]*)?")
                || URI.create(url).getHost() == null) {
            throw Arguments.wrong(
                    "Cannot read --cluster. Write the address of Flink's REST API, such as http://flink:8081.");
        }
        return URI.create(url);
    }
}
