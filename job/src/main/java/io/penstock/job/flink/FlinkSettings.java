package io.penstock.job.flink;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.ScopedStream;
import io.penstock.job.pipeline.Entry;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Timings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;

/** Our Flink options, under the pipeline file's. Those that would break the promise are refused. */
public final class FlinkSettings {
    private static final String JOB = "/flink-conf/config.yaml";
    private static final String EMBEDDED = "/flink-conf/embedded.yaml";

    private FlinkSettings() {}

    /** Returns the settings for embedded Flink, whose checkpoints go to the state directory whatever the options say. */
    public static Configuration of(String name, Map<String, String> given) {
        Map<String, String> options = new HashMap<>(defaults(EMBEDDED));
        options.putAll(defaults(JOB));
        options.putAll(given);
        return checked(name, Configuration.fromMap(options));
    }

    /** The cluster's own options come between ours and the given ones. */
    public static Configuration onCluster(String name, Map<String, String> given, Configuration cluster) {
        Map<String, String> options = new HashMap<>(defaults(JOB));
        options.keySet().removeAll(cluster.keySet());
        options.putAll(given);
        Configuration settings = new Configuration(cluster);
        settings.addAll(Configuration.fromMap(options));
        if (!settings.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot run on this cluster: it has no checkpoint directory, so nothing could be resumed. Set execution.checkpointing.dir there, with -D, or under flink in the pipeline file.");
        }
        return checked(name, settings);
    }

    private static Configuration checked(String name, Configuration settings) {
        try {
            check(settings);
        } catch (IllegalArgumentException e) {
            throw invalid(e);
        }
        settings.set(PipelineOptions.MAX_PARALLELISM, ScopedStream.MAX_PARALLELISM);
        settings.set(PipelineOptions.NAME, jobName(name));
        return settings;
    }

    /** Adds what suits the job of a one-off command. It gives up after about ten minutes of failures, and its last savepoint waits for a slow scope. */
    public static Map<String, String> oneOff(Map<String, String> given) {
        Map<String, String> options = new HashMap<>(given);
        options.putIfAbsent(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS.key(), "45");
        options.putIfAbsent(Timings.SAVEPOINT, "2 min");
        return options;
    }

    /** The other commands find the job by this name. */
    public static String jobName(String name) {
        return "Penstock " + name;
    }

    public static PenstockException invalid(Exception cause) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot start Flink: %s Correct the options under flink.".formatted(cause.getMessage()),
                cause);
    }

    private static void check(Configuration settings) {
        SettingsRule.requireAll(settings, ErrorCode.BAD_PIPELINE_FILE);
        refuseIf(
                settings.get(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION)
                        != ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION,
                "checkpoints that are not retained",
                "there would be nothing to resume from");
        refuseIf(
                settings.getOptional(PipelineOptions.MAX_PARALLELISM)
                        .filter(given -> given != ScopedStream.MAX_PARALLELISM)
                        .isPresent(),
                "another maximum parallelism",
                "stored state depends on it");
        int parallelism = settings.get(CoreOptions.DEFAULT_PARALLELISM);
        refuseIf(parallelism < 1, "parallelism " + parallelism, "it must be from 1 to " + ScopedStream.MAX_PARALLELISM);
    }

    private static void refuseIf(boolean condition, String what, String reason) {
        if (condition) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot run with %s: %s. Remove that option from under flink, or set it there over the cluster's."
                            .formatted(what, reason));
        }
    }

    private static Map<String, String> defaults(String resource) {
        try (InputStream bytes = requireNonNull(FlinkSettings.class.getResourceAsStream(resource))) {
            return Entry.parse(resource, bytes).options();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
