package io.penstock.job.run.embedded;

import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One scope as it looks from outside the job: what the job says of it, and what its destination does. */
final class WatchedScope {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedScope.class);

    /** A moment of trouble is no news, and no reason to end a run without the scope. */
    private static final Duration LASTING = Duration.ofSeconds(5);

    /** Once all is built, only a migration at the source brings more. */
    private static final Duration BUILD_LOOK_INTERVAL = Duration.ofSeconds(2);

    private record Reading(Progress progress, @Nullable BuildStatus building) {}

    private final Supplier<ProgressReader> readers;
    private long epoch;
    private boolean takenOver;
    private ScopeStatus status;
    private ScopeStatus told;
    private Deadline lasting = Deadline.after(LASTING);
    private @Nullable Reading last;
    private @Nullable Future<Optional<Reading>> asking;
    // Guarded by this, and never touched by the thread that watches.
    private @Nullable ProgressReader reader;
    private Deadline nextBuildLook = Deadline.after(Duration.ZERO);

    /** Whatever its destination says with a higher epoch than that comes from the job that is watched. */
    WatchedScope(ScopeStatus status, long epochBefore, Supplier<ProgressReader> readers) {
        this.status = status;
        this.told = status;
        this.epoch = epochBefore;
        this.readers = readers;
    }

    static WatchedScope running(String name, long epochBefore, Supplier<ProgressReader> readers) {
        return new WatchedScope(
                new ScopeStatus(name, ScopeStatus.State.RUNNING, null, null, false, false), epochBefore, readers);
    }

    ScopeStatus status() {
        return status;
    }

    /** Takes what the job says, and returns whether the user should hear of it. */
    boolean hear(ScopeStatus now) {
        if (isRunning() != (now.state() == ScopeStatus.State.RUNNING)) {
            lasting = Deadline.after(LASTING);
            last = last == null ? null : new Reading(notLive(last.progress()), null);
        }
        status = now;
        boolean isNews = !now.equals(told)
                && now.state() != ScopeStatus.State.PAUSING
                && (now.state() != ScopeStatus.State.BEHIND || (now.code() == null && lasting.hasPassed()));
        told = isNews ? now : told;
        return isNews;
    }

    boolean isRunning() {
        return status.state() == ScopeStatus.State.RUNNING;
    }

    /** Returns whether the scope is paused or has failed, so that its destination is not asked. */
    boolean isAway() {
        return !isRunning() && status.state() != ScopeStatus.State.BEHIND;
    }

    /** Returns whether a run should wait for the scope no longer. */
    boolean isGivenUp() {
        return isAway() && (status.code() == null || !status.code().retryable() || lasting.hasPassed());
    }

    Optional<Progress> progress() {
        return Optional.ofNullable(last).map(Reading::progress);
    }

    /** Returns nothing until the scope has been live. */
    Optional<BuildStatus> building() {
        return Optional.ofNullable(last).map(Reading::building);
    }

    /** Returns whether the scope is live, has its indexes, and has reached the goal. */
    boolean hasReached(Predicate<Progress> goal) {
        return progress()
                        .filter(progress -> progress.phase() == Phase.LIVE)
                        .filter(goal)
                        .isPresent()
                && building().filter(BuildStatus::isDone).isPresent();
    }

    /** Asks the destination, unless an earlier question is still unanswered. Returns whether it has asked. */
    boolean ask(ExecutorService threads, boolean staysConnected) {
        if (asking != null) {
            return false;
        }
        Reading before = last;
        asking = threads.submit(() -> read(before, staysConnected));
        return true;
    }

    /** Takes in the answer, if it comes in time. Returns whether the job has fenced the destination since the last. */
    boolean awaitAnswer(long nanos) throws InterruptedException {
        Reading reading;
        try {
            reading = asking == null
                    ? null
                    : asking.get(nanos, TimeUnit.NANOSECONDS).orElse(null);
            asking = null;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        }
        if (reading == null) {
            return false;
        }
        boolean fenced = reading.progress().epoch() > epoch;
        epoch = Math.max(epoch, reading.progress().epoch());
        takenOver |= fenced;
        // What an earlier job left is no news of this one.
        last = takenOver && isRunning() ? reading : new Reading(notLive(reading.progress()), null);
        return fenced;
    }

    /** Closes the connection, as soon as no question is using it. */
    void release(ExecutorService threads) {
        threads.execute(this::disconnect);
    }

    private synchronized Optional<Reading> read(@Nullable Reading before, boolean staysConnected) {
        try {
            ProgressReader open = reader == null ? readers.get() : reader;
            reader = open;
            return open.progress().map(progress -> {
                BuildStatus known =
                        before == null || !before.progress().definition().equals(progress.definition())
                                ? null
                                : before.building();
                if (progress.phase() != Phase.LIVE || (known != null && known.isDone() && !nextBuildLook.hasPassed())) {
                    return new Reading(progress, known);
                }
                nextBuildLook = Deadline.after(BUILD_LOOK_INTERVAL);
                return new Reading(progress, open.building());
            });
        } catch (PenstockException e) {
            // The job does the retrying.
            LOG.debug("Cannot read a scope's progress", e);
            disconnect();
            return Optional.empty();
        } finally {
            if (!staysConnected) {
                disconnect();
            }
        }
    }

    private synchronized void disconnect() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    private static Progress notLive(Progress progress) {
        return progress.phase() == Phase.LIVE ? progress.withPhase(Phase.CATCHING_UP) : progress;
    }
}
