package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Deadline;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.Scopes;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.judge.Judge;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads and judges the log on a thread of its own. A table that the log no longer accounts for is copied again:
 *
 * <ol>
 *   <li>The log is closed, and the sinks hear that the table is awaited.
 *   <li>The log is read without the table, until it is past the change and past every sink.
 *   <li>The log is closed again, and the table is read by today's plan.
 *   <li>The log goes on from the same position, with the table.
 * </ol>
 */
final class LogFetcher implements Handover.Fetcher {
    private final Feed feed;
    private final Handover handover;
    private final Path spillDirectory;
    private final SourceMetrics metrics;
    private final LogOpener opener;
    private final LogRelease release;
    private final AtomicBoolean hasNewTables = new AtomicBoolean();
    private Split.Log split;
    private boolean resumed;

    LogFetcher(Feed feed, Split.Log split, Handover handover, Path spillDirectory, SourceMetrics metrics) {
        this.feed = feed;
        this.split = split;
        this.handover = handover;
        this.spillDirectory = spillDirectory;
        this.metrics = metrics;
        this.opener = new LogOpener(feed, spillDirectory, metrics);
        this.release = new LogRelease(opener::retainFrom);
    }

    /** Called from the task thread, for a position that a completed checkpoint holds. */
    void confirm(Position position) {
        release.checkpointed(position);
    }

    @Override
    public void fetch() throws InterruptedException {
        Revision revision = new Revision(feed, split);
        TableWatch watch = TableWatch.start(feed.reviser(), revision::known, () -> hasNewTables.set(true));
        try (opener;
                release;
                watch) {
            while (true) {
                try {
                    if (resumed) {
                        readOn(revision);
                    } else {
                        resume(revision);
                    }
                } catch (PenstockException e) {
                    if (e.outdated() == null || feed.reviser() == null) {
                        throw e;
                    }
                    boolean wasWhole = resumed && pause(revision).isWhole();
                    revision.outdate(e, wasWhole && isPastHorizon());
                }
            }
        }
    }

    private void resume(Revision revision) throws InterruptedException {
        Scopes scopes = revision.scopes();
        boolean followed;
        try (LogReader log = opener.openFirst(scopes.read(), split)) {
            List<SinkProgress.Fence> fences = opener.fence(split.lineage(), revision);
            followed = revision.agreeWith(fences) && revision.isSettled();
            handover.put(opener.opened(log, split, fences, revision), log::keepAlive);
            resumed = true;
            if (followed) {
                follow(log, scopes, null);
            }
        }
        pause(revision);
        if (followed) {
            revision.planAnew();
        }
    }

    private void readOn(Revision revision) throws InterruptedException {
        if (!revision.isAnnounced()) {
            handover.put(revision.announce(), () -> {});
        }
        Scopes scopes = revision.scopes();
        // Also when nothing is awaited, since a table may have left.
        Admission admission = feed.engine().admit(scopes.read(), spillDirectory);
        Deadline delay = Deadline.after(revision.delay());
        boolean reached;
        try (LogReader log = opener.reopen(scopes.read(), split)) {
            reached = follow(
                    log,
                    scopes,
                    scopes.isWhole()
                            ? null
                            : position -> position.contains(admission.earliest())
                                    && opener.isPastSinks(position)
                                    && delay.hasPassed());
        }
        Scopes now = pause(revision);
        if (reached) {
            revision.noteCopy();
            new Recopier(feed, admission, handover, spillDirectory).copy(now, split.start());
            pause(revision);
        } else {
            revision.planAnew();
        }
    }

    /** Returns true once all up to a position that meets the goal has been handed over, and false if there are new tables. */
    private boolean follow(LogReader log, Scopes scopes, @Nullable Predicate<Position> goal)
            throws InterruptedException {
        Position position = feed.engine().positions().parse(split.start().position());
        hasNewTables.set(false);
        try (Judge judge = new Judge(() -> metrics.metered(feed.engine().database()::openOracle), metrics::asked);
                BatchBuilder batch = new BatchBuilder(new Routes(scopes), judge, log::notes, spillDirectory)) {
            while (goal == null ? !hasNewTables.get() : !goal.test(position)) {
                boolean idle = !log.poll(batch);
                if (batch.isReady(idle)) {
                    Delivery.LogBatch ready = batch.take();
                    for (Delivery.Span span : goal == null ? List.<Delivery.Span>of() : ready.spans()) {
                        position = position.plus(span.transaction());
                    }
                    handover.put(ready, log::keepAlive);
                }
                release.passOn(log);
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
            return goal != null;
        } finally {
            release.passOnLast(log);
        }
    }

    /** Waits until all that was handed over has been emitted. What was read and not handed over is read again. */
    private Scopes pause(Revision revision) throws InterruptedException {
        BlockingQueue<Standing> answer = new ArrayBlockingQueue<>(1);
        handover.put(new Delivery.Pause(answer::add), () -> {});
        Standing standing = answer.take();
        split = standing.split();
        revision.standAt(standing);
        return standing.scopes();
    }

    private boolean isPastHorizon() {
        Position.Format positions = feed.engine().positions();
        return positions.parse(split.start().position()).contains(positions.parse(requireNonNull(split.horizon())));
    }
}
