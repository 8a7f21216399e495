package io.penstock.job.run.embedded;

import io.penstock.job.run.RunView;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at a job's destinations from outside. None of them can hold it up for more than a moment.
 *
 * <p>Scopes advance together, so of many it stays connected to a few that have yet to reach the goal, and goes on to others as
 * those do. It asks the rest in turn, and seldom, since each question costs them a connection.
 */
final class Watcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);
    private static final int MAX_CONNECTED = 4;
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final Duration BETWEEN_TURNS = Duration.ofMillis(500);

    private static final Comparator<Progress> FURTHEST_BEHIND = Comparator.comparing(Progress::phase)
            .thenComparing(progress -> Objects.requireNonNullElse(progress.sourceTime(), Instant.MIN));

    private final List<WatchedScope> scopes;
    private final Predicate<Progress> goal;

    // A scope has one question under way at most.
    private final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread daemon = new Thread(work, "penstock-watcher");
        daemon.setDaemon(true);
        return daemon;
    });
    private List<WatchedScope> connected = List.of();
    private Deadline nextTurn = Deadline.after(BETWEEN_TURNS);
    private Future<Optional<String>> ofSource = CompletableFuture.completedFuture(Optional.empty());
    private int turn;
    private long copyActivity;

    Watcher(List<WatchedScope> scopes, Predicate<Progress> goal) {
        // Neighbours in the file often have their rows side by side, and a few of them would not show that the copy
        // moves.
        this.scopes = new ArrayList<>(scopes);
        Collections.shuffle(this.scopes, new Random(0));

        this.goal = goal;
    }

    List<WatchedScope> scopes() {
        return scopes;
    }

    /** Asks the source a question that may hang, and waits a moment for the answer. No other is asked until that one has ended. */
    Optional<String> askSource(Supplier<Optional<String>> question) throws InterruptedException {
        if (ofSource.isDone()) {
            ofSource = threads.submit(question::get);
        }
        try {
            return ofSource.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("Cannot ask the source", e);
            return Optional.empty();
        }
    }

    /** Returns whether the job has fenced a destination since the last look. */
    boolean look() throws InterruptedException {
        long endNanos = System.nanoTime() + PATIENCE.toNanos();
        boolean fenced = false;
        connect();
        do {
            List<WatchedScope> asked = new ArrayList<>();
            connected.stream().filter(scope -> scope.ask(threads, true)).forEach(asked::add);
            long copiedBefore = sum(connected, Progress::copiedRows);
            for (WatchedScope scope : asked) {
                fenced |= scope.awaitAnswer(endNanos - System.nanoTime());
            }
            copyActivity += sum(connected, Progress::copiedRows) == copiedBefore ? 0 : 1;
        } while (connect() && endNanos - System.nanoTime() > 0);
        for (WatchedScope scope : scopes) {
            fenced |= scope.awaitAnswer(0);
        }
        askInTurn();
        return fenced;
    }

    /** Returns a number that changes whenever rows are seen to have been copied. */
    long copyActivity() {
        return copyActivity;
    }

    /** Returns whether every scope has reached the goal, but for those that are not waited for. */
    boolean hasCaughtUp() {
        return scopes.stream().allMatch(scope -> scope.isGivenUp() || scope.hasReached(goal));
    }

    /** Returns the progress of the slowest scope that is not away, with the counts of all. */
    Optional<Progress> progress() {
        List<WatchedScope> present =
                scopes.stream().filter(scope -> !scope.isAway()).toList();
        // What the others said is older, and they have come about as far.
        List<WatchedScope> fresh = connected.isEmpty() ? present : connected;
        boolean allLive = present.stream()
                .allMatch(scope -> scope.progress()
                        .filter(progress -> progress.phase() == Phase.LIVE)
                        .isPresent());
        return fresh.stream()
                .flatMap(scope -> scope.progress().stream())
                .min(FURTHEST_BEHIND)
                .map(last -> new Progress(
                        last.lineage(),
                        last.definition(),
                        last.epoch(),
                        last.phase() == Phase.LIVE && !allLive ? Phase.CATCHING_UP : last.phase(),
                        last.position(),
                        last.horizon(),
                        connected.isEmpty() ? newestTime() : last.sourceTime(),
                        sum(scopes, Progress::copiedRows),
                        sum(scopes, Progress::movedIn),
                        sum(scopes, Progress::movedOut),
                        sum(scopes, Progress::updated)));
    }

    /** A scope that is asked only in turn has come about as far as the others, so it gets the newest time of any. */
    List<RunView.ScopeView> views() {
        Instant newest = newestTime();
        return scopes.stream()
                .map(scope -> new RunView.ScopeView(
                        scope.status(),
                        scope.progress()
                                .map(own -> scope.isRunning() && !connected.contains(scope) && own.sourceTime() != null
                                        ? asOf(own, newest)
                                        : own)
                                .orElse(null),
                        scope.building().orElse(BuildStatus.NOTHING)))
                .toList();
    }

    /** Returns nothing until a scope has been live. */
    Optional<BuildStatus> building() {
        List<BuildStatus> each =
                scopes.stream().flatMap(scope -> scope.building().stream()).toList();
        return each.isEmpty()
                ? Optional.empty()
                : Optional.of(new BuildStatus(
                        each.stream()
                                .flatMap(status -> status.pending().stream())
                                .toList(),
                        each.stream()
                                .filter(status -> !status.isDone())
                                .findFirst()
                                .map(BuildStatus::obstacle)
                                .orElse(null),
                        each.stream()
                                .flatMap(status -> status.leftOut().stream())
                                .distinct()
                                .toList()));
    }

    @Override
    public void close() {
        connected.forEach(scope -> scope.release(threads));
        threads.shutdown();
    }

    /** Returns whether it has turned to other scopes. */
    private boolean connect() {
        List<WatchedScope> before = connected;
        connected = scopes.stream()
                .filter(scope -> !scope.isAway() && (scopes.size() <= MAX_CONNECTED || !scope.hasReached(goal)))
                .limit(MAX_CONNECTED)
                .toList();
        before.stream().filter(scope -> !connected.contains(scope)).forEach(scope -> scope.release(threads));
        return !before.containsAll(connected);
    }

    private void askInTurn() {
        if (nextTurn.hasPassed()) {
            nextTurn = Deadline.after(BETWEEN_TURNS);
            turn = (turn + 1) % scopes.size();
            WatchedScope scope = scopes.get(turn);
            if (!scope.isAway() && !connected.contains(scope)) {
                scope.ask(threads, false);
            }
        }
    }

    private static Progress asOf(Progress own, @Nullable Instant time) {
        return new Progress(
                own.lineage(),
                own.definition(),
                own.epoch(),
                own.phase(),
                own.position(),
                own.horizon(),
                time,
                own.copiedRows(),
                own.movedIn(),
                own.movedOut(),
                own.updated());
    }

    private @Nullable Instant newestTime() {
        return scopes.stream()
                .flatMap(scope -> scope.progress().map(Progress::sourceTime).stream())
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    private static long sum(List<WatchedScope> scopes, ToLongFunction<Progress> count) {
        return scopes.stream()
                .flatMap(scope -> scope.progress().stream())
                .mapToLong(count)
                .sum();
    }
}
