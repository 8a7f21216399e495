package io.penstock.job.engines;

import io.penstock.model.access.Endpoint;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.stream.StreamTarget;
import io.penstock.sinks.stream.kafka.KafkaStream;
import io.penstock.sinks.stream.lines.LineStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The one place that knows which streams of events a target can be. */
public final class Streams {
    public static final String KAFKA = "kafka";
    public static final String FILE = "file";
    public static final String STDOUT = "stdout";

    private Streams() {}

    public static boolean isStream(Endpoint target) {
        return Set.of(KAFKA, FILE, STDOUT).contains(target.engine());
    }

    /** The folder is for the files of all the pipeline's streams, and is null on a cluster. */
    public static StreamTarget target(
            TargetSettings settings, Endpoint source, String pipelineName, @Nullable Path folder) {
        Endpoint target = settings.endpoint();
        String own = folder == null
                ? null
                : folder.resolve(Digest.hex(List.of(target.toString()))).toString();
        StreamTarget.Opener opener;
        if (target.engine().equals(KAFKA)) {
            opener = () -> new KafkaStream(target);
        } else if (target.engine().equals(FILE)) {
            opener = () -> LineStream.ofFile(target);
        } else if (own != null) {
            opener = () -> LineStream.ofStandardOutput(target, Path.of(own, STDOUT));
        } else {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE, "Cannot write to stdout: on a cluster. Choose a kafka:// target.");
        }
        return new StreamTarget(
                settings,
                Engines.eventSource(source, target.engine().equals(KAFKA) ? target.database() : pipelineName),
                opener,
                own);
    }

    /** Returns the refusal of something that only a database can do. The action follows "Cannot". */
    public static PenstockException needsDatabase(String action, Endpoint target, String remedy) {
        return new PenstockException(
                ErrorCode.BAD_COMMAND,
                "Cannot %s %s: it is a stream of events, not a database. %s".formatted(action, target, remedy));
    }
}
