package io.penstock.job;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.ScopedStream;
import io.penstock.job.pipeline.Entry;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineFile;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.CheckpointingMode;

/** Our Flink options, under the pipeline file's. Those that would break the promise are refused. */
public final class FlinkSettings {
    private static final String DEFAULTS = "/flink-conf/config.yaml";

    private FlinkSettings() {}

    public static Configuration of(Pipeline pipeline) {
        return of(pipeline.name(), pipeline.flink());
    }

    public static Configuration of(String name, Map<String, String> given) {
        Map<String, String> options = new HashMap<>(defaults());
        options.putAll(given);
        Configuration settings = Configuration.fromMap(options);
        try {
            check(settings);
        } catch (IllegalArgumentException e) {
            throw invalid(e);
        }
        settings.set(PipelineOptions.MAX_PARALLELISM, ScopedStream.MAX_PARALLELISM);
        settings.set(PipelineOptions.NAME, "Penstock " + name);
        return settings;
    }

    public static PenstockException invalid(Exception cause) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot start Flink: %s Correct the options under flink.".formatted(cause.getMessage()),
                cause);
    }

    private static void check(Configuration settings) {
        String midTransaction = "a checkpoint could then fall inside a source transaction";
        refuseIf(settings.get(CheckpointingOptions.ENABLE_UNALIGNED), "unaligned checkpoints", midTransaction);
        refuseIf(
                settings.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE) != CheckpointingMode.EXACTLY_ONCE,
                "at-least-once checkpoints",
                midTransaction);
        refuseIf(
                settings.get(CheckpointingOptions.CHECKPOINTING_INTERVAL).isZero(),
                "no checkpoints",
                "the source would keep its log for ever");
        refuseIf(
                settings.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH,
                "batch mode",
                "it takes no checkpoints");
        refuseIf(
                settings.get(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION)
                        != ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION,
                "checkpoints that are not retained",
                "there would be nothing to resume from");
        refuseIf(
                settings.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY),
                "another checkpoint directory",
                "--state-dir sets that");
        refuseIf(
                settings.contains(PipelineOptions.MAX_PARALLELISM),
                "another maximum parallelism",
                "stored state depends on it");
        int parallelism = settings.get(CoreOptions.DEFAULT_PARALLELISM);
        refuseIf(
                parallelism < 1 || parallelism > ScopedStream.MAX_PARALLELISM,
                "parallelism " + parallelism,
                "it must be from 1 to " + ScopedStream.MAX_PARALLELISM);
    }

    private static void refuseIf(boolean condition, String what, String reason) {
        if (condition) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot run with %s: %s. Remove that option from under flink.".formatted(what, reason));
        }
    }

    private static Map<String, String> defaults() {
        try (InputStream bytes = requireNonNull(FlinkSettings.class.getResourceAsStream(DEFAULTS))) {
            return PipelineFile.options(Entry.parse(DEFAULTS, bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
