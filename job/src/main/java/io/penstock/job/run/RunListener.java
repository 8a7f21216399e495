package io.penstock.job.run;

import io.penstock.job.plan.Preflight;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Hears how a run is going. It is called from the thread that runs it. */
public interface RunListener {
    /**
     * The checks have passed.
     *
     * @param snapshot null at a first start
     */
    default void starting(Preflight preflight, @Nullable Path snapshot) {}

    /** Returns how long the listener can wait for the next {@link #progress}. Each is a query of the target. */
    default Duration interval(boolean steady) {
        return Duration.ofMillis(steady ? 400 : 100);
    }

    /** Comes a few times a second, ahead of the progress. A cluster's client never calls it. */
    default void looked(RunView view) {}

    /** Comes a few times a second, while a target answers. With several scopes, it has the counts of all and the phase of the slowest that the job still writes. */
    default void progress(Progress progress) {}

    /** Comes beside the progress, once the rows have been live. */
    default void building(BuildStatus status) {}

    /** A scope has been left behind, or is back. */
    default void scope(ScopeStatus status) {}

    /** The other scopes have caught up, and the run ends without this one, which is paused or cut over. */
    default void leftOut(ScopeStatus status) {}

    /** The job has found a table that it cannot take in. This alone is called from a thread of the job's. */
    default void unsynced(String scope, String sentence) {}

    /** Something at the source keeps a copy from starting. */
    default void waiting(String obstacle) {}

    default void retrying(PenstockException failure) {}

    /**
     * The run has ended without failure.
     *
     * @param savepoint null if none could be taken, so that the next run resumes from the newest checkpoint
     */
    default void stopped(@Nullable String savepoint) {}
}
