package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.copy.TrailingCopy;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.plan.Replanning;
import io.penstock.sources.plan.Revision;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.LogState;
import io.penstock.sources.state.StoredLog;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log's thread, as steps. It reads and judges the log, and between two batches it takes each table through its {@link TableState}s:
 *
 * <ol>
 *   <li>DDL or an edit makes a table awaited, unless a {@link Revision} shows that it has only been renamed. The log is opened again without it, and goes on.
 *   <li>{@link Replanning} plans it anew and has the source admit it.
 *   <li>Once the log is past that, and past every sink, it is opened again with the table, whose copy begins.
 *   <li>{@link TrailingCopy} reads its chunks. When a checkpoint has covered the last, the table is current.
 * </ol>
 *
 * <p>So no row event is ever decoded by another plan than that of its copy, however far behind the reader is.
 */
public final class LogDriver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogDriver.class);
    private static final String FELL_BEHIND = "its scope has fallen further behind than its backlog could hold";

    /** Takes deliveries to the task's thread. */
    public interface Outlet {
        /** Returns false if there has been no room for a fraction of a second, which is the backpressure. */
        boolean offer(LogDelivery delivery);
    }

    /** The open log, and what is gathered from it. */
    private record Reading(LogReader log, Judge judge, BatchBuilder batch) {}

    private final SourceConfig config;
    private final StoredLog restored;
    private final boolean failedOver;
    private final Scheduler scheduler;
    private final Outlet outlet;
    private final LogMeters meters;
    private final Path spillDirectory;
    private final LogOpener opener;
    private final LogRelease release;
    private final Replanning planner;
    private final TrailingCopy copy;
    private final TableCopies copies;
    private final StructureReads structure;
    private final Outbox outbox = new Outbox();

    // The task's thread writes this.
    private final Set<Integer> behind = ConcurrentHashMap.newKeySet();
    private final Set<Integer> repaired = ConcurrentHashMap.newKeySet();
    private final Set<Integer> needingCopy = ConcurrentHashMap.newKeySet();

    private @Nullable Reading reading;

    private boolean readsFormerNames;
    private String lastFailure = "";

    public LogDriver(
            SourceConfig config,
            StoredLog restored,
            boolean failedOver,
            Scheduler scheduler,
            Outlet outlet,
            LogMeters meters,
            Path spillDirectory) {
        List<SinkProgress> sinks = config.sinks().stream().map(meters::metered).toList();
        this.config = config;
        this.restored = restored;
        this.failedOver = failedOver;
        this.scheduler = scheduler;
        this.outlet = outlet;
        this.meters = meters;
        this.spillDirectory = spillDirectory;
        this.opener = new LogOpener(config, sinks, scheduler, spillDirectory);
        this.release = new LogRelease(sinks, behind, scheduler);
        this.planner = new Replanning(config, scheduler, spillDirectory);
        this.copy = new TrailingCopy(config, scheduler, meters::newJudge, spillDirectory);
        this.structure = new StructureReads(config, scheduler, outbox);
        this.copies = new TableCopies(config, scheduler, outbox, planner, copy);
    }

    /** The task's thread calls this with the state that a completed checkpoint holds. */
    public void checkpointed(LogState covered) {
        copies.checkpointed(covered);
        release.checkpointed(covered);
    }

    /** The task's thread calls this. */
    public void hear(ScopeSignal signal) {
        switch (signal.kind()) {
            case FELL_BEHIND -> behind.add(signal.scope());
            case CAUGHT_UP -> {
                behind.remove(signal.scope());
                opener.refreshRepairs(signal.scope());
            }
            case NEEDS_COPY -> needingCopy.add(signal.scope());
            case MARKED_FOR_REPAIR -> {
                opener.refreshRepairs(signal.scope());
                repaired.add(signal.scope());
            }
        }
    }

    /** Waits for no more than a moment, other than to open the log. */
    public void step() {
        if (!outbox.sendTo(outlet)) {
            if (reading != null) {
                reading.log().keepAlive();
                release.passOn(reading.log());
            }
            return;
        }
        try {
            if (reading == null) {
                open();
            } else {
                read(reading);
            }
        } catch (PenstockException e) {
            if (e.outdated() == null || config.reviser() == null || !outbox.hasState()) {
                throw e;
            }
            outdate(e);
        }
    }

    /** The log's thread calls this. */
    @Override
    public void close() {
        try (opener;
                structure;
                copy;
                outbox) {
            closeLog();
        }
    }

    /** Has the log's thread tell the source of the last checkpoint before it is stopped. The result completes once it has. */
    public CompletableFuture<Void> releaseLog() {
        return release.whenPassedOn();
    }

    private void open() {
        LogReader log;
        if (outbox.isResumed()) {
            log = opener.reopen(outbox.state());
        } else {
            if (!outbox.hasState()) {
                outbox.announce(opener.restore(restored, planner, failedOver));
            }
            LogState before = outbox.state();
            LogOpener.Opened opened = opener.openFirst(before);
            log = opened.log();
            LogState state = opened.state();
            outbox.add(opened.delivery());
            boolean hasLostTables = restored.scopes().entrySet().stream()
                    .anyMatch(scope -> hasLeft(scope.getKey(), scope.getValue().definition()));
            if (config.reviser() != null
                    && (hasLostTables
                            || state.scopes().all().stream()
                                    .anyMatch(scope -> !scope.awaited().isEmpty()))) {
                planner.planAnew();
            }
            if (!followedBy(before).equals(followedBy(state))) {
                log.close();
                return;
            }
        }
        structure.noteOpened();
        readsFormerNames = outbox.state().scopes().all().stream().anyMatch(Scope::hasNamesInLog);
        Judge judge = meters.newJudge();
        reading = new Reading(
                log,
                judge,
                new BatchBuilder(
                        outbox.state().scopes(),
                        config.reviser() != null,
                        judge,
                        log::notes,
                        copy::hear,
                        scheduler,
                        spillDirectory));
    }

    private boolean hasLeft(String scopeKey, ScopeDefinition had) {
        int index = outbox.state().scopes().ids().indexOf(ScopeId.of(scopeKey));
        return index < 0 || !had.leftBy(outbox.state().scopes().get(index)).isEmpty();
    }

    private void read(Reading open) {
        if (!open.batch().isEmpty() || !copy.holdsLog()) {
            boolean idle = !open.log().poll(open.batch());
            if (open.batch().isReady(idle)) {
                LogBatch batch = open.batch().take();

                batch.spans().stream()
                        .filter(span -> span.elements() > 0)
                        .forEach(span -> copy.pass(span.transaction()));
                LogState after = stateAfter(batch, open);
                outbox.deliver(after, emitter -> emitter.batch(batch), batch.elements());
                open.log().delivered();
            }
        } else {
            open.log().keepAlive();
        }
        release.passOn(open.log());
        if (open.batch().isEmpty()) {
            betweenBatches(open.log());
        }
    }

    /** A structure that the batch may rely on is delivered first. */
    private LogState stateAfter(LogBatch batch, Reading open) {
        try {
            LogState next = batch.applyTo(outbox.state());
            opener.requireSinksCanFollow(next);
            if (open.batch().takeRestructured()) {
                structure.noteDdl(next.position());
            }
            structure.deliver(open.log());
            return next;
        } catch (PenstockException e) {
            batch.elements().close();
            throw e;
        }
    }

    /** Takes at most one step, since each can close the log. */
    private void betweenBatches(LogReader log) {
        structure.deliver(log);
        if (!repaired.isEmpty()) {
            int scope = Collections.min(repaired);
            repaired.remove(scope);
            outbox.deliver(outbox.state(), emitter -> emitter.tellOfRepair(scope), null);
        }
        if (!needingCopy.isEmpty()) {
            startAfresh(Collections.min(needingCopy), log.now());
            return;
        }
        Revision planned = planner.advance(outbox.state());
        if (planned != null) {
            take(planned);
        } else if (readsFormerNames && isPastRenames()) {
            closeLog();
            outbox.announce(outbox.state()
                    .with(outbox.state()
                            .scopes()
                            .map(scope -> outbox.state().scopes().get(scope).withoutNamesInLog())));
        } else if (opener.isPastSinks(outbox.state().position()) && !copies.start(this::closeLog)) {
            copies.copyOn(behind);
        }
    }

    /** From here on, another table may take a name that one of ours has given up. */
    private boolean isPastRenames() {
        LogState now = outbox.state();
        return IntStream.range(0, now.scopes().size())
                .allMatch(scope -> !now.scopes().get(scope).hasNamesInLog()
                        || now.position()
                                .contains(config.positions()
                                        .parse(requireNonNull(now.state(scope).horizon()))));
    }

    private void startAfresh(int scope, Position head) {
        needingCopy.remove(scope);
        closeLog();
        LogState next = outbox.state()
                .with(outbox.state()
                        .scopes()
                        .with(scope, outbox.state().scopes().get(scope).awaitingAll(FELL_BEHIND)));
        outbox.deliver(next, emitter -> emitter.restart(scope, LogOpener.startOf(next, scope, true, head, null)), null);
        planner.planAnew();
    }

    private void take(Revision planned) {
        LogState before = outbox.state();
        LogState next = planned.applyTo(before, config.positions());
        if (!planned.renamed().isEmpty() || !followedBy(before).equals(followedBy(next))) {
            closeLog();
        }
        outbox.announce(next);
        planner.admit();
    }

    /** Returns what the log has been opened for: each scope's tables, and whether it awaits any. */
    private static List<Map.Entry<Set<TableName>, Boolean>> followedBy(LogState state) {
        return state.scopes().all().stream()
                .map(scope -> Map.entry(
                        scope.tables().stream().map(TablePlan::name).collect(Collectors.toSet()),
                        scope.awaited().isEmpty()))
                .toList();
    }

    /** Takes the tables out of the log that the failure names, or throws it if that would not mend it. */
    private void outdate(PenstockException failure) {
        closeLog();
        LogState before = outbox.state();
        Optional<Revision> renamed = planner.planIfRenamed(before);
        if (renamed.isPresent()) {
            // Whatever else is wrong is met again.
            take(renamed.get());
            return;
        }
        LogState next = before;
        UnaryOperator<String> explained = copies.noteSetback();
        for (PenstockException problem : failure.all()) {
            PenstockException.Outdated outdated = problem.outdated();
            if (outdated == null) {
                throw problem;
            }
            TableName table = TableName.parse(outdated.table());
            if (!config.followsChanges() && before.scopes().all().stream().anyMatch(scope -> scope.has(table))) {
                throw problem;
            }
            String reason = explained.apply(outdated.reason());
            LOG.info("Copying {} again, because {}", outdated.table(), reason);
            next = next.awaiting(table, reason);
        }

        if (!followedBy(next).equals(followedBy(before))) {
            outbox.announce(next);
            planner.planAnew();
        } else {
            // The log may not open again until the plans are others, so there is no reading it meanwhile.
            take(planner.planNow(before.states(), before.start()));
            if (failure.sentence().equals(lastFailure)
                    && outbox.state().scopes().equals(before.scopes())) {
                throw failure;
            }
        }
        lastFailure = failure.sentence();
    }

    /** What was read and not delivered is read again. The copy may have heard of it, so its chunk is read again too. */
    private void closeLog() {
        Reading open = reading;
        reading = null;
        copy.close();
        if (open != null) {
            open.batch().close();
            open.judge().close();
            opener.suspend(open.log());
        }
    }
}
