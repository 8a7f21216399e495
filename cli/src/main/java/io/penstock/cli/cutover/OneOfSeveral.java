package io.penstock.cli.cutover;

import io.penstock.job.flink.ScopeControl;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import java.util.List;
import java.util.Optional;

/** One scope of a job that goes on with others. It is paused for the hand-over. */
record OneOfSeveral(ScopeControl job, String scope) implements Cutover.Job {
    @Override
    public boolean isRunning() {
        List<ScopeStatus> statuses = job.look();
        // A job that is restarting gives no statuses.
        return statuses.isEmpty()
                || statuses.stream()
                        .anyMatch(status -> status.scope().equals(scope)
                                && status.code() != ErrorCode.CUT_OVER
                                && !ScopeControl.isPaused(status));
    }

    @Override
    public Optional<String> stop(Deadline deadline) {
        if (!job.pause(scope, deadline).pausedWithAllStored()) {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot cut over: the scope's target or backup did not take its last changes in time. See `penstock status FILE`, and run again.");
        }

        return Optional.empty();
    }

    @Override
    public String stopping() {
        return "Stopping this scope. The others go on.";
    }

    /** If the cutover stands, the job finds it on the target, and gives the scope and its backlog up for good. */
    @Override
    public void release(Deadline deadline) {
        job.resume(scope, deadline);
    }
}
