package io.penstock.cli.run;

import io.penstock.cli.common.Repeater;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.run.RunView;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns while the source nears the end of the log that it keeps for a pipeline. It asks beside the job, since a job that is retrying needs it most. */
final class LogWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogWatch.class);
    private static final Duration FIRST_LOOK = Duration.ofSeconds(5);
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(10);

    private final Pipeline pipeline;
    private final Supplier<RunView> run;
    private final Consumer<String> warnings;
    private final Repeater repeater;
    private Deadline nextWarning = Deadline.after(Duration.ZERO);

    LogWatch(Pipeline pipeline, Supplier<RunView> run, Consumer<String> warnings) {
        this.pipeline = pipeline;
        this.run = run;
        this.warnings = warnings;
        this.repeater = new Repeater("penstock-log-watch", FIRST_LOOK, INTERVAL, this::look);
    }

    private void look() {
        if (!nextWarning.hasPassed()) {
            return;
        }
        RunView view = run.get();
        // Scopes that are left behind do not need the source's log, so the newest time counts.
        Instant readUpTo = view.scopes().stream()
                .flatMap(scope -> Stream.ofNullable(scope.progress()))
                .flatMap(progress -> Stream.ofNullable(progress.sourceTime()))
                .max(Comparator.naturalOrder())
                .orElse(view.since());
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            source.logWarning(Duration.between(readUpTo, Instant.now())).ifPresent(warning -> {
                nextWarning = Deadline.after(BETWEEN_WARNINGS);
                warnings.accept(warning);
            });
        } catch (PenstockException e) {
            LOG.debug("Cannot ask the source how much log it keeps", e);
        }
    }

    @Override
    public void close() {
        repeater.close();
    }
}
