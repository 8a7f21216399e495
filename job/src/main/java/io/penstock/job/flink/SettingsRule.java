package io.penstock.job.flink;

import io.penstock.functions.ScopedStream;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;

/** What every job that reads a source needs of Flink's options, whether it is a pipeline or a user's own. */
public enum SettingsRule {
    STREAMING("in batch mode: the stream never ends. Set execution.runtime-mode to streaming."),
    CHECKPOINTS(
            "without checkpoints: the copy starts after the first, and a source keeps its log until the next. Set execution.checkpointing.interval, to 5s for example."),
    ALIGNED(
            "with unaligned checkpoints: a checkpoint could then fall inside a source transaction. Set execution.checkpointing.unaligned.enabled to false."),
    EXACTLY_ONCE(
            "with at-least-once checkpoints: a checkpoint could then fall inside a source transaction. Set execution.checkpointing.mode to EXACTLY_ONCE."),
    PARALLELISM("at a parallelism above %d. Lower parallelism.default.".formatted(ScopedStream.MAX_PARALLELISM));

    private final String evidenceAndRemedy;

    SettingsRule(String evidenceAndRemedy) {
        this.evidenceAndRemedy = evidenceAndRemedy;
    }

    /** Refuses, with that code, the first rule that the options break. */
    public static void requireAll(ReadableConfig settings, ErrorCode code) {
        for (SettingsRule rule : values()) {
            if (!rule.holdsFor(settings)) {
                throw new PenstockException(code, "Cannot run Penstock " + rule.evidenceAndRemedy);
            }
        }
    }

    private boolean holdsFor(ReadableConfig settings) {
        return switch (this) {
            case STREAMING -> settings.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
            case CHECKPOINTS ->
                settings.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                        .filter(interval -> interval.toMillis() > 0)
                        .isPresent();
            case ALIGNED -> !settings.get(CheckpointingOptions.ENABLE_UNALIGNED);
            case EXACTLY_ONCE ->
                settings.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE) == CheckpointingMode.EXACTLY_ONCE;
            case PARALLELISM -> settings.get(CoreOptions.DEFAULT_PARALLELISM) <= ScopedStream.MAX_PARALLELISM;
        };
    }
}
