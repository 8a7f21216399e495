package io.penstock.sources.log;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.state.LogState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Tells the source what log it may discard after each checkpoint. The sinks have a say in that, and a backup's store can
 * be silent for minutes, so they are asked on another thread, one question at a time.
 */
final class LogRelease {

    private final List<SinkProgress> sinks;
    private final Set<Integer> behind;
    private final Scheduler scheduler;
    private final AtomicReference<@Nullable LogState> checkpointed = new AtomicReference<>();
    private volatile CompletableFuture<Void> passedOn = CompletableFuture.completedFuture(null);
    // Only the log's thread uses these.
    private @Nullable Task<Optional<Position>> question;

    /** @param behind the scopes that have no say, as they are from moment to moment */
    LogRelease(List<SinkProgress> sinks, Set<Integer> behind, Scheduler scheduler) {
        this.sinks = sinks;
        this.behind = behind;
        this.scheduler = scheduler;
    }

    /** The task's thread calls this with the state that a completed checkpoint holds. */
    synchronized void checkpointed(LogState covered) {
        checkpointed.set(covered);
        if (passedOn.isDone()) {
            passedOn = new CompletableFuture<>();
        }
    }

    /** Returns a future that completes once the source has heard of every position that it may discard. */
    CompletableFuture<Void> whenPassedOn() {
        return passedOn;
    }

    /** This never waits. */
    void passOn(LogReader log) {
        if (question != null && question.isDone()) {
            question.result().ifPresent(log::confirm);
            question = null;
            noteAnswer();
        }
        LogState covered = question == null && checkpointed.get() != null ? checkpointed.getAndSet(null) : null;
        if (covered != null) {
            question = scheduler.start("penstock-log-release", () -> retainFrom(covered));
        }
    }

    private synchronized void noteAnswer() {
        if (checkpointed.get() == null) {
            passedOn.complete(null);
        }
    }

    /** The result is empty if the source may discard no log. */
    private Optional<Position> retainFrom(LogState covered) {
        Optional<Position> oldest = Optional.of(covered.position());
        for (int scope = 0; scope < sinks.size(); scope++) {
            Scope plans = covered.scopes().get(scope);
            // A backup keeps its window open during a copy, and is no use to a new start while it has no table whole.
            boolean hasCurrentTable = plans.tables().size() > plans.copying().size();
            if (hasCurrentTable && !behind.contains(scope)) {
                oldest = oldest.flatMap(sinks.get(scope)::retainFrom);
            }
        }
        return oldest;
    }
}
