package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.log.resume.BackedUpKeys;
import io.penstock.sources.log.resume.Gap;
import io.penstock.sources.log.resume.LateRepairWatch;
import io.penstock.sources.log.resume.SinkFences;
import io.penstock.sources.log.resume.SinkShapes;
import io.penstock.sources.log.resume.StoredShapes;
import io.penstock.sources.plan.Replanning;
import io.penstock.sources.plan.Revision;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.CopyCursor;
import io.penstock.sources.state.LogState;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the log. The first time, it also fences the sinks and settles what each scope goes on from; and every time, it makes sure that the server is the one that
 * the sinks know.
 */
final class LogOpener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogOpener.class);
    private static final String BACKUP_AWAY = "its backup could not be read when the job started";
    private static final String LOG_GONE = "the source has discarded log that it needed";

    /** The log, open at that state, and the delivery that says so. */
    record Opened(LogReader log, LogState state, LogDelivery delivery) {}

    private final SourceConfig config;
    private final List<SinkProgress> sinks;
    private final Scheduler scheduler;
    private final Path spillDirectory;
    private final Set<Integer> afresh = new HashSet<>();
    private final List<Position> sinkPositions = new ArrayList<>();
    // These positions are past the sinks that could not be asked. The log has not given them, so it cannot prove them.
    private final List<Position> unreached = new ArrayList<>();
    private final List<Position> sinkHorizons = new ArrayList<>();
    private final Map<Integer, RepairMarks.Watch> repairs = new ConcurrentHashMap<>();

    private final SinkShapes sinkShapes = new SinkShapes();
    private @Nullable StoredShapes shapes;
    private LogReader.@Nullable Suspended suspended;

    LogOpener(SourceConfig config, List<SinkProgress> sinks, Scheduler scheduler, Path spillDirectory) {
        this.config = config;
        this.sinks = sinks;
        this.scheduler = scheduler;
        this.spillDirectory = spillDirectory;
    }

    /**
     * Returns the checkpoint's state, with plans. The job's own will do, unless something has changed since they were made.
     *
     * @param failedOver whether Flink has restarted the job. A read-back that meets DDL ahead of the log does that, and would again unless the plans see it
     */
    LogState restore(StoredLog stored, Replanning planner, boolean failedOver) {
        Scopes planned = config.scopes();
        Reviser reviser = config.reviser();
        List<ScopeState> states = new ArrayList<>();
        for (int scope = 0; scope < planned.size(); scope++) {
            ScopeState state = stored.scopes().getOrDefault(planned.id(scope).key(), ScopeState.NEW);
            // A scope's sinks may have been away ever since it was added, and so know nothing of the pipeline.
            if (!stored.scopes().containsKey(planned.id(scope).key())
                    || (reviser != null
                            && state.horizon() != null
                            && !state.definition().hasBegun())) {
                afresh.add(scope);
            }
            states.add(reviser == null ? state : state.withDefinition(reviser.requested(scope, state.definition())));
        }
        List<ScopeDefinition> known =
                states.stream().map(ScopeState::definition).toList();
        // Rows that were copied without the linker go on without it, as a reviser's plans do too.
        Scopes resumed = reviser == null
                ? planned.map(scope -> known.get(scope).hasLinks()
                        ? planned.get(scope)
                        : planned.get(scope).withoutCascadeLinks())
                : planned.map(
                        scope -> known.get(scope).expecting(planned.get(scope)).resume(planned.get(scope), true));
        boolean settled = reviser == null
                || (!failedOver
                        && IntStream.range(0, planned.size())
                                .allMatch(scope -> resumed.get(scope).awaited().isEmpty()
                                        && known.get(scope)
                                                .leftBy(resumed.get(scope))
                                                .isEmpty()));
        Revision revision =
                settled ? new Revision(resumed, known, Set.of(), null) : planner.planNow(states, stored.start());
        List<ScopeState> revised = new ArrayList<>(revision.applyTo(states, config.positions()));
        Scopes plans = revision.scopes();
        for (int scope : revision.renamed()) {
            // The user asks for a copy by today's name.
            revised.set(
                    scope,
                    revised.get(scope)
                            .withDefinition(requireNonNull(reviser)
                                    .requested(scope, revision.known().get(scope))));
        }
        List<ScopeDefinition> named =
                revised.stream().map(ScopeState::definition).toList();
        if (!named.equals(revision.known())) {
            plans = planner.planNow(revised, stored.start()).scopes();
        }
        shapes = new StoredShapes(config, named, stored.shapes());
        return LogState.of(
                stored.lineage(),
                config.positions().parse(stored.start().position()),
                stored.start().notes(),
                shapes.restore(plans, !failedOver || config.engine().altersAhead()),
                revised);
    }

    /** The log is opened before the fence: a job that cannot have it must not shut out the one that does. */
    Opened openFirst(LogState restored) {
        LogState state = restored;
        Gap gap = null;
        LogReader log;
        try {
            log = open(state);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.POSITION_LOST) {
                throw e;
            }
            gap = Gap.after(state, config, sinks, afresh, spillDirectory).orElse(null);
            state = gap != null ? over(gap, state) : fromNewPosition(state, e);
            log = closingOnFailure(gap == null ? () -> {} : gap.elements()::close, state, this::open);
        }
        LogReader opened = log;
        Gap passed = gap;
        return closingOnFailure(opened::close, state, at -> resume(opened, at, passed));
    }

    /** Ends a reader whose log is going to be opened again. */
    void suspend(LogReader log) {
        suspended = log.suspend();
    }

    LogReader reopen(LogState state) {
        LogReader log = suspended == null
                ? open(state)
                : suspended.resume(state.scopes().read(), state.start());
        suspended = null;
        return closingOnFailure(log::close, state, at -> {
            sinkPositions.removeIf(at.position()::contains);
            requireSameServer(log, at);
            return log;
        });
    }

    /** Until the log is past the sinks, some sink skips transactions, and a chunk could replace rows that are newer than it. */
    boolean isPastSinks(Position position) {
        sinkPositions.removeIf(position::contains);
        unreached.removeIf(position::contains);
        return sinkPositions.isEmpty() && unreached.isEmpty();
    }

    /** See {@link SinkShapes#requireReachable}. */
    void requireSinksCanFollow(LogState next) {
        sinkShapes.requireReachable(next);
    }

    /** Any thread may call this. */
    void refreshRepairs(int scope) {
        repairs.getOrDefault(scope, RepairMarks.Watch.NONE).refresh();
    }

    @Override
    public void close() {
        repairs.values().forEach(RepairMarks.Watch::close);
        if (suspended != null) {
            suspended.close();
        }
    }

    private LogReader open(LogState state) {
        return config.engine().openLog(state.scopes().read(), state.start(), spillDirectory);
    }

    private LogState over(Gap gap, LogState before) {
        afresh.addAll(gap.unarchived());
        // A backup has only the rows in the scope, and the linker needs the changes of the others too.
        Scopes unaltered = requireNonNull(shapes).awaitingAltered(before.scopes());
        LogState unlinked = before.with(unaltered.map(scope -> unaltered
                .get(scope)
                .awaitingLinked(table -> Optional.of(LOG_GONE))
                .awaitingMaskedKeys(LOG_GONE)));
        return awaitingAll(unlinked, gap.unarchived(), LOG_GONE)
                .at(config.positions().parse(gap.end().position()), gap.end().notes());
    }

    /** A first copy can take longer than the source keeps its log. One that goes on beside the log cannot. */
    private LogState fromNewPosition(LogState before, PenstockException lost) {
        List<Integer> all = IntStream.range(0, sinks.size()).boxed().toList();
        if (!config.followsChanges()
                || all.stream()
                        .anyMatch(scope -> before.state(scope).horizon() != null
                                || (!afresh.contains(scope)
                                        && !sinks.get(scope)
                                                .positions(before.lineage())
                                                .isEmpty()))) {
            throw lost;
        }
        LOG.info("Copying every table again, beside the log: {}", lost.getMessage());
        afresh.addAll(all);
        LogState state = awaitingAll(before, all, LOG_GONE);
        LogStart start = config.engine().database().begin(state.scopes().read(), true);
        return state.at(config.positions().parse(start.position()), start.notes());
    }

    private static LogState awaitingAll(LogState state, List<Integer> scopes, String reason) {
        return state.with(state.scopes()
                .map(scope -> scopes.contains(scope)
                        ? state.scopes().get(scope).awaitingAll(reason)
                        : state.scopes().get(scope)));
    }

    private Opened resume(LogReader log, LogState restored, @Nullable Gap gap) {
        SinkFences fences = new SinkFences(config, sinks, scheduler);
        Map<Integer, SinkFences.Fenced> fenced = fences.fence(restored.lineage(), afresh);
        Map<Integer, BackedUpKeys> backedUp = fences.backedUpAfter(restored.position(), afresh, fenced);
        // Without its backup's word, a replay could leave that with a row too many, or give it a key that it must not
        // have.
        List<Integer> unheard = IntStream.range(0, sinks.size())
                .filter(scope -> !backedUp.containsKey(scope))
                .boxed()
                .toList();
        afresh.addAll(unheard);
        unheard.forEach(fenced::remove);
        // Every chunk was read before the fence, so a position taken after it is a horizon for them all.
        Position head = log.now();
        LogState state = awaitingAll(restored, unheard, BACKUP_AWAY);
        List<Stamper> stampers = new ArrayList<>();
        List<ScopeStart> starts = new ArrayList<>();
        for (int scope = 0; scope < sinks.size(); scope++) {
            SinkFences.Fenced found = fenced.get(scope);
            SinkProgress.Fence fence = found == null ? null : found.fence();
            List<Position> all =
                    afresh.contains(scope) ? List.of() : fence == null ? List.of(head) : parse(fence.positions());

            (fence == null ? unreached : sinkPositions).addAll(all);
            sinkHorizons.addAll(afresh.contains(scope) || fence == null ? List.of() : parse(fence.horizons()));
            repairs.put(
                    scope,
                    found == null
                            ? new LateRepairWatch(sinks.get(scope), state.lineage(), scheduler)
                            : found.repairs());
            stampers.add(new Stamper(
                    config.positions(),
                    all,
                    backedUp.getOrDefault(scope, BackedUpKeys.NONE),
                    requireNonNull(repairs.get(scope)),
                    sinks.get(scope)::storedKey));
            state = agree(state.endingCopies(scope, config.positions()), scope, fence);
            for (String sink : fence == null ? List.<String>of() : fence.definitions()) {
                sinkShapes.note(
                        scope,
                        state.scopes().get(scope),
                        ScopeDefinition.parse(sink).namedAsIn(state.scopes().get(scope)),
                        all.stream().reduce(head, Position::union));
            }
        }
        requireSameServer(log, state);
        if (sinkPositions.isEmpty() && state.states().stream().allMatch(scope -> scope.horizon() == null)) {
            log.requireReadsKept(null);
        }

        for (int scope = 0; scope < sinks.size(); scope++) {
            // After a gap, the target may hold a row that only it has read back, until the log gets to where that row
            // left.
            if (state.state(scope).horizon() == null || gap != null) {
                state = state.withState(
                        scope, own -> (gap == null ? own : own.withCopyUndone()).withHorizon(head.text()));
            }
            SinkFences.Fenced found = fenced.get(scope);
            starts.add(startOf(state, scope, afresh.contains(scope), head, found == null ? null : found.fence()));
        }
        LogState opened = state;
        return new Opened(
                log,
                opened,
                new LogDelivery(
                        opened,
                        emitter -> emitter.open(opened, stampers, starts, gap),
                        gap == null ? null : gap.elements()));
    }

    static ScopeStart startOf(
            LogState state, int scope, boolean afresh, Position head, SinkProgress.@Nullable Fence fence) {
        return new ScopeStart(
                state.lineage(),
                afresh,
                new ScopeStart.Point(
                        state.position().text(), state.notes(), state.scopes().get(scope), true),
                requireNonNull(state.state(scope).horizon()),
                afresh ? null : state.state(scope).seededAt(),
                head.text(),
                fence);
    }

    /**
     * A table is followed only if every sink holds the same copy of it as the checkpoint. An unfinished copy goes on from its cursor, unless a backup has published
     * later chunks: a target that holds rows unknown to the keyed state is sent deletes as a precaution, but a backup must not be.
     */
    private LogState agree(LogState state, int scope, SinkProgress.@Nullable Fence fence) {
        if (config.reviser() == null) {
            return state;
        }
        ScopeState own = state.state(scope);
        ScopeDefinition agreed = own.definition();
        for (String sink : fence == null ? List.<String>of() : fence.definitions()) {
            agreed = agreed.agreedWith(ScopeDefinition.parse(sink));
        }
        Scope plans = state.scopes().get(scope);
        for (TablePlan table : plans.tables()) {
            CopyCursor cursor = own.cursors().get(table.id());
            TableRecord record = agreed.recordOf(table.name()).orElseThrow();
            boolean cannotGoOn =
                    cursor != null && (cursor.after() == null || fence == null || fence.backupChunks() > own.chunks());
            if (cannotGoOn || !record.isFollowed()) {
                plans = plans.awaiting(table.id(), record.reason());
            }
        }
        long chunks = Math.max(own.chunks(), fence == null ? 0 : fence.backupChunks());
        return state.with(state.scopes().with(scope, plans))
                .withState(
                        scope,
                        after -> (after.cursors().isEmpty() ? after : after.withCopyUndone()).withChunks(chunks));
    }

    private void requireSameServer(LogReader log, LogState state) {
        sinkPositions.stream().distinct().forEach(log::requireKnown);
        Stream.concat(
                        sinkHorizons.stream(),
                        state.states().stream()
                                .map(ScopeState::horizon)
                                .filter(Objects::nonNull)
                                .distinct()
                                .map(config.positions()::parse))
                .distinct()
                .forEach(log::requireReadsKept);
    }

    private List<Position> parse(List<String> positions) {
        return positions.stream().map(config.positions()::parse).toList();
    }

    private static <T> T closingOnFailure(Runnable close, LogState state, Function<LogState, T> work) {
        try {
            return work.apply(state);
        } catch (RuntimeException e) {
            close.run();
            throw e;
        }
    }
}
