package io.penstock.sinks.backup.window;

import io.penstock.backup.write.Retention;
import io.penstock.model.time.Task;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.destination.SinkContext;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compacts and prunes a scope's backup beside its writer, if the pipeline file has {@code backup.keep}. Its methods are called on the writer's thread. */
public final class Upkeep implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final int LOOKS_PER_KEEP = 10;
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    /** A job that is told to stop gives its savepoint only a little longer. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final BackupSettings settings;
    private final SinkContext context;
    private @Nullable Task<Boolean> task;
    private long dueNanos;

    public Upkeep(BackupSettings settings, SinkContext context) {
        this.settings = settings;
        this.context = context;
        this.dueNanos = context.scheduler().nanos();
    }

    public void startIfDue() {
        if (context.scheduler().hasPassed(dueNanos)) {
            start();
        }
    }

    /** Runs for a moment at a savepoint, after which the job may end. A job that only ever runs for moments keeps a small backup in bounds this way. */
    public void runBriefly() {
        start();
        if (task != null) {
            context.scheduler().await(task.outcome(), LONGEST_WAIT);
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(task).ifPresent(Task::cancel);
    }

    private void start() {
        Duration keep = settings.keep();
        if (keep == null || (task != null && !task.isDone())) {
            return;
        }
        dueNanos =
                context.scheduler().nanosAfter(Collections.min(List.of(keep.dividedBy(LOOKS_PER_KEEP), LONGEST_PAUSE)));
        task = ChainWork.start(
                context,
                "penstock-upkeep",
                settings.access(),
                false,
                backup -> {
                    Retention.apply(backup, keep, context.scheduler().epochMillis(), context.spillDirectory());
                    return true;
                },
                failure ->
                        LOG.warn("Cannot compact or prune the backup, and will try again: {}", failure.getMessage()));
    }
}
