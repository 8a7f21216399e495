package io.penstock.job.run.embedded;

import io.penstock.job.run.JobMetrics;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.RunView;
import io.penstock.job.run.RunView.State;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells from a job's failures and its progress whether it is starting, running or retrying, and passes that on. */
final class RunTracker {
    /** An idle follower stores nothing, so a new start that lasts this long counts as its recovery. */
    private static final Duration QUIET = Duration.ofSeconds(10);

    private final RunListener listener;
    private final JobMetrics metrics = new JobMetrics();
    private State state = State.STARTING;
    private Instant since = Instant.now();
    private Instant movedAt = since;
    private RunView.@Nullable Failure failure;
    private @Nullable String obstacle;
    private @Nullable Progress last;
    private boolean hasRun;
    private @Nullable Term term;
    private @Nullable Deadline quiet;
    private List<RunView.ScopeView> scopes = List.of();

    RunTracker(RunListener listener) {
        this.listener = listener;
    }

    RunListener listener() {
        return listener;
    }

    JobMetrics metrics() {
        return metrics;
    }

    boolean isStarting() {
        return state == State.STARTING;
    }

    void failed(PenstockException error) {
        failure = new RunView.Failure(error, Instant.now());
        // What a destination stored just before the failure is no sign of a recovery.
        last = null;
        quiet = null;
        enter(State.RETRYING);
        listener.retrying(error);
        tell();
    }

    /** The checks that come before the job have passed. */
    void checked() {
        enter(State.STARTING);
        tell();
    }

    /** Takes null once nothing is in the way. */
    void waitsFor(@Nullable String now) {
        obstacle = now;
        if (now != null) {
            listener.waiting(now);
        }
    }

    /**
     * Takes in one look at the job, and returns whether it has just come to run.
     *
     * @param up whether Flink runs the job's tasks
     * @param fenced whether the job has taken a destination over since the last look
     */
    boolean looked(boolean up, boolean fenced, @Nullable Progress progress, List<RunView.ScopeView> now) {
        if (term == null && fenced) {
            // The job takes its scopes over one by one, so the others may still have an older job's epoch.
            term = Term.ofEpoch(now.stream()
                    .flatMap(scope -> Stream.ofNullable(scope.progress()))
                    .mapToLong(Progress::epoch)
                    .max()
                    .orElse(0));
        }
        if (term != null
                && !term.equals(Term.ANY)
                && progress != null
                && Term.ofEpoch(progress.epoch()).number() > term.number()) {
            // What a successor stores says nothing of this job, which is about to find out that it has lost.
            enter(failure == null ? State.STARTING : State.RETRYING);
            tell();
            return false;
        }
        boolean moved = last != null && progress != null && hasMoved(last, progress);
        // The first copy takes nothing over. Otherwise what moves before then may be an older job's doing.
        boolean copies = progress != null && progress.phase() == Phase.COPYING;
        hasRun |= fenced || (up && copies);
        last = progress;
        scopes = now;
        movedAt = moved ? Instant.now() : movedAt;
        quiet = fenced && quiet == null ? Deadline.after(QUIET) : quiet;
        boolean works = state == State.STARTING || moved || obstacle != null || (quiet != null && quiet.hasPassed());
        boolean comesToRun = state != State.RUNNING && up && hasRun && works;
        if (comesToRun) {
            enter(State.RUNNING);
            movedAt = since;
        }
        tell();
        return comesToRun;
    }

    private static boolean hasMoved(Progress before, Progress now) {
        return before.writes() != now.writes()
                || !Objects.equals(before.sourceTime(), now.sourceTime())
                || !Objects.equals(before.position(), now.position());
    }

    private void enter(State next) {
        since = next == state ? since : Instant.now();
        state = next;
    }

    private void tell() {
        listener.looked(new RunView(state, since, failure, obstacle, movedAt, scopes, metrics));
    }
}
