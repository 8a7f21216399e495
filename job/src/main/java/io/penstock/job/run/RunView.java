package io.penstock.job.run;

import io.penstock.model.error.PenstockException;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a run looks at one moment. It never changes, so any thread may read it.
 *
 * @param since when the run entered its state
 * @param failure the newest that was retried, even if the job has recovered since
 * @param obstacle what keeps a copy from starting at the source
 * @param movedAt when a destination was last seen to have stored something, if only a later time
 * @param scopes empty until the job has started
 */
public record RunView(
        State state,
        Instant since,
        @Nullable Failure failure,
        @Nullable String obstacle,
        Instant movedAt,
        List<ScopeView> scopes,
        JobMetrics metrics) {
    public enum State {
        /** The job has not taken its destinations over yet, so what they say is an earlier job's word. */
        STARTING,
        RUNNING,
        /** The job has failed, and has stored nothing since. */
        RETRYING
    }

    public record Failure(PenstockException error, Instant at) {}

    /**
     * One scope's share.
     *
     * @param progress null until its destination has answered
     */
    public record ScopeView(ScopeStatus status, @Nullable Progress progress, BuildStatus building) {}

    public static RunView starting() {
        Instant now = Instant.now();
        return new RunView(State.STARTING, now, null, null, now, List.of(), new JobMetrics());
    }
}
