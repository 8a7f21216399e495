package io.penstock.job.run.embedded;

import io.penstock.model.position.Phase;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The copy starts and ends with a checkpoint, and a source cannot ask for one. So when the copy stands still we take
 * one early, and less and less often while that does not help.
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
    void observe(Phase phase, long activity) {
        if (activity != copyActivity) {
            copyActivity = activity;
            wait = FIRST_WAIT.plus(reportDelay);
            due = Deadline.after(wait);
        } else if (phase == Phase.COPYING && due.hasPassed() && checkpoint.isDone()) {
            checkpoint = job.checkpoint();
            wait = Collections.min(List.of(wait.plus(wait.dividedBy(2)), LONGEST_WAIT));
            due = Deadline.after(wait);
        }
    }
}
