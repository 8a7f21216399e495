package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Element;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.copy.TrailingCopy;
import io.penstock.sources.plan.Replanning;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.CopyCursor;
import io.penstock.sources.state.LogState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes admitted tables into the log, emits their chunks, and makes them current. Its steps are taken on the log's thread, between two batches. */
final class TableCopies {
    /** The longest time that a quick copy takes, in units of the pause before a retry. */
    private static final int QUICK_COPY = 5;

    private final SourceConfig config;
    private final Scheduler scheduler;
    private final Outbox outbox;
    private final Replanning planner;
    private final TrailingCopy copy;
    private final Setbacks setbacks = new Setbacks();
    private volatile @Nullable LogState checkpointed;
    private @Nullable LogDelivery lastChunk;
    private long joinDueNanos;
    private long quickCopyEndNanos;

    TableCopies(SourceConfig config, Scheduler scheduler, Outbox outbox, Replanning planner, TrailingCopy copy) {
        this.config = config;
        this.scheduler = scheduler;
        this.outbox = outbox;
        this.planner = planner;
        this.copy = copy;
        this.joinDueNanos = scheduler.nanos();
        this.quickCopyEndNanos = scheduler.nanos();
    }

    /** The task's thread calls this with the state that a completed checkpoint holds. */
    void checkpointed(LogState covered) {
        checkpointed = covered;
    }

    /** Notes DDL that has just outdated a table. It may put the next copy off, and returns what words the reason for that copy. */
    UnaryOperator<String> noteSetback() {
        LogState now = outbox.state();
        setbacks.note(outbox.isResumed()
                && now.scopes().isWhole()
                && now.states().stream()
                        .allMatch(scope ->
                                now.position().contains(config.positions().parse(requireNonNull(scope.horizon())))));
        joinDueNanos = scheduler.nanosAfter(setbacks.delay());
        return setbacks::explain;
    }

    /** Returns whether it has closed the log. */
    boolean start(Runnable closeLog) {
        Replanning.Admitted admitted = planner.admitted();
        LogState before = outbox.state();
        if (admitted == null
                || !scheduler.hasPassed(joinDueNanos)
                || !before.position().contains(admitted.admission().earliest())) {
            return false;
        }
        joinDueNanos = scheduler.nanosAfter(config.timings().retry());
        if (!admitted.admission().isReadyAt(before.start())) {
            return false;
        }
        closeLog.run();
        Scope read = before.scopes().read();
        before.scopes()
                .all()
                .forEach(scope -> scope.awaited().forEach(table -> requireAsRead(table.plan(), read.wanted())));
        admitted.admission()
                .joinAt(
                        before.start(),
                        read.awaited().stream().map(Scope.Awaited::plan).toList())
                .ifPresent(notes -> {
                    LogState next = before.at(before.position(), notes)
                            .with(before.scopes()
                                    .map(index -> admitted.blueprints().containsKey(index)
                                            ? before.scopes()
                                                    .get(index)
                                                    .replanned(
                                                            before.state(index).definition()::traced)
                                                    .copyingAwaited()
                                            : before.scopes().get(index)));
                    outbox.deliver(next, emitter -> emitter.startCopies(next, admitted.blueprints()), null);
                    planner.noteCopiesBegun();
                    setbacks.noteCopy();
                    joinDueNanos = scheduler.nanos();
                    quickCopyEndNanos =
                            scheduler.nanosAfter(config.timings().retry().multipliedBy(QUICK_COPY));
                });
        return true;
    }

    /** All scopes take a table's rows from one decoding of the log. */
    private static void requireAsRead(TablePlan table, Scope read) {
        if (!table.copyOnly()
                && !read.table(table.id())
                        .source()
                        .digest()
                        .equals(table.source().digest())) {
            throw ScopeDefinition.schemaChanged(table.name(), "its columns changed as it came into another scope");
        }
    }

    /** Only one part is on its way at a time, so that the log's changes never queue behind several. */
    void copyOn(Set<Integer> behind) {
        if (lastChunk != null && !lastChunk.closed().isDone()) {
            if (copy.holdsLog()) {
                scheduler.await(lastChunk.closed(), config.timings().stall());
            }
            return;
        }
        lastChunk = null;
        TrailingCopy.Part part = copy.next(outbox.state(), behind);
        if (part == null) {
            endCopies();
            return;
        }
        Map<Integer, List<Element.Copied>> rows =
                part.rows().stream().collect(Collectors.groupingBy(Element::scope, TreeMap::new, Collectors.toList()));
        LogState next = outbox.state();
        for (int scope : part.scopes()) {
            CopyCursor cursor = part.cursor();
            next = next.withState(
                    scope,
                    own -> (cursor == null ? own : own.withCursor(part.table(), cursor))
                            .withChunks(own.chunks() + (rows.containsKey(scope) ? 1 : 0)));
        }
        LogState after = next;
        lastChunk = outbox.deliver(after, emitter -> emitter.chunk(after, rows, part.horizon()), null);
    }

    /**
     * A crash just after a copy's end has it begun again, unless a checkpoint has all of its chunks. So only a copy that was quick ends without one,
     * and only where that would merge no events.
     */
    private void endCopies() {
        LogState covered = checkpointed;
        LogState next = outbox.state();
        for (int scope = 0; scope < next.scopes().size(); scope++) {
            Map<Long, CopyCursor> cursors = next.state(scope).cursors();
            if (!cursors.isEmpty()
                    && cursors.values().stream().allMatch(CopyCursor::finished)
                    && ((!scheduler.hasPassed(quickCopyEndNanos)
                                    && !config.sinks().get(scope).showsEveryChange())
                            || config.engine().copiesAtPosition()
                            || (covered != null && covered.state(scope).equals(next.state(scope))))) {
                next = next.endingCopies(scope, config.positions());
            }
        }
        if (!next.equals(outbox.state())) {
            outbox.announce(next);
        }
    }
}
