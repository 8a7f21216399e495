package io.penstock.job.run.embedded;

import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The first copy starts and ends with a checkpoint, and a table's long copy ends with one. A source cannot ask for that. So when a copy
 * stands still we take one early, and less and less often while that does not help.
 */
final class CheckpointHastener {
    private static final Duration FIRST_WAIT = Duration.ofMillis(400);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final EmbeddedJob job;
    private final Duration reportDelay;
    private CompletableFuture<?> checkpoint = CompletableFuture.completedFuture("");
    private long copyActivity;
    private Duration wait = Duration.ofMillis(20);
    private Deadline due = Deadline.after(Duration.ZERO);

    CheckpointHastener(EmbeddedJob job, Duration reportDelay) {
        this.reportDelay = reportDelay;
        this.job = job;
    }

    /** The number changes whenever rows have been copied. */
    void observe(Progress progress, long activity) {
        if (progress.phase() == Phase.LIVE) {
            copyActivity = activity;
            due = Deadline.after(LONGEST_WAIT);
        } else if (activity != copyActivity) {
            copyActivity = activity;
            wait = FIRST_WAIT.plus(reportDelay);
            due = Deadline.after(wait);
        } else if (due.hasPassed() && checkpoint.isDone()) {
            if (progress.phase() == Phase.COPYING
                    || !ScopeDefinition.parse(progress.definition()).isWhole()) {
                checkpoint = job.checkpoint();
            }
            wait = Collections.min(List.of(wait.plus(wait.dividedBy(2)), LONGEST_WAIT));
            due = Deadline.after(wait);
        }
    }
}
