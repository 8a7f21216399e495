package io.penstock.sinks.dispatch;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.time.Scheduler;
import io.penstock.sinks.control.ScopeCommand;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.destination.DestinationState;
import io.penstock.sinks.destination.SinkContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives the ordered log to the scopes' {@link ScopeRunner}s, on the task's thread. A transaction goes only to the scopes that have rows in it, so it costs the same
 * however many there are. It also decides when they commit, and for how long the stream waits for one.
 */
public final class LogDispatcher implements AutoCloseable {
    /** How often {@link #tick} must be called. */
    public static final Duration TICK = Duration.ofMillis(20);

    /** This bounds all scopes together, each of whose sinks would hold as much alone. */
    private static final long MAX_HEAP_BYTES = HeapShare.WAITING.bytes();

    private static final long MAX_STORED_BACKLOG_BYTES = HeapShare.WAITING.bytes();
    private static final long PATIENCE_MILLIS = 500;
    private static final long PATIENCE_MILLIS_PER_SCOPE = 15;
    private static final long MAX_PATIENCE_MILLIS = 2000;
    /** A savepoint or a pause is worth a longer wait for a stalled scope, whose backup's window it closes. */
    private static final int PUBLISH_PATIENCE = 5;

    /** This patience is for a scope that is working, and would otherwise have to be copied again or be left with its window open. */
    private static final int LONG_PATIENCE = 30;

    /** The ways out of the operator, against the stream. */
    public interface Control {
        void signal(int scope, ScopeSignal.Kind kind);

        void report(List<ScopeStatus> statuses);
    }

    private final SinkConfig config;
    private final Scheduler scheduler;
    private final Control control;
    private final AtomicReference<@Nullable Blueprint> structure;
    private final List<ScopeRunner> runners = new ArrayList<>();
    // This is null once the runners have been given the restored state.
    private @Nullable Map<Integer, ScopeCheckpoint> restored = new HashMap<>();
    private boolean isRestored;

    private @Nullable Position position;
    private Element.@Nullable Advance advance;
    private long transactions;
    private long currentAsOfMillis;
    private Element.@Nullable Begin begin;
    private final Set<ScopeRunner> inTransaction = new LinkedHashSet<>();
    private final List<ScopeRunner> takingAll = new ArrayList<>();
    // This is also set in a release between two transactions.
    private boolean inChunk;

    private boolean awaitsCommit;
    private boolean hasNews;
    private long firstChangeNanos;
    private long lastChangeNanos;
    private long heapBytes;
    private List<ScopeStatus> reported = List.of();

    /** The stored state is null if the job has started without any. */
    public LogDispatcher(
            SinkConfig config, SinkContext context, @Nullable List<ScopeCheckpoint> stored, Control control) {
        this.config = config;
        this.scheduler = context.scheduler();
        this.control = control;
        this.structure = context.structure();
        this.isRestored = stored != null;
        for (int index = 0; index < config.scopes().size(); index++) {
            runners.add(new ScopeRunner(config, index, context, control, this::awaitRoom));
        }
        Objects.requireNonNullElse(stored, List.<ScopeCheckpoint>of())
                .forEach(scope -> config.indexOf(scope.id())
                        .ifPresent(index -> requireNonNull(restored).put(index, scope)));
    }

    public void accept(Element element) throws IOException {
        switch (element.kind()) {
            case BEGIN -> begin((Element.Begin) element);
            case WRITE, TRUNCATE -> change(element);
            case LINKING -> link((Element.Linking) element);
            case HORIZON -> {
                if (begin != null) {
                    change(element);
                } else {
                    advanced(element).addLast(element);
                }
            }
            case COMMIT -> commit((Element.Commit) element);
            case COPIED -> {
                if (!inChunk) {
                    advanced(element).isolate();
                }
                inChunk = true;
                runners.get(element.scope()).add(element);
            }
            case SCHEMA, COPY_START, CHUNK_END -> {
                ScopeRunner runner = advanced(element);
                runner.isolate();
                runner.addLast(element);
                runner.isolate();
                inChunk = false;
                hasNews = true;
                awaitRoom(runner);
            }
            case RESUME -> resume((Element.Resume) element);
            case STRUCTURE -> structure.set(((Element.Structure) element).blueprint());
            case NOTE -> note((Element.Note) element);
            case MARKER -> commitIfDue();
            case CHANGE, DEPARTURE, ARCHIVED_KEY, ADVANCE, LINKED_CHANGE -> throw element.misplaced();
        }
    }

    /** Throws if the job must fail. */
    public void tick() {
        if (restored != null) {
            return;
        }
        commitIfDue();
        for (ScopeRunner runner : runners) {
            runner.poll();
            if (isBetweenTransactions() && runner.isToPause()) {
                publish(List.of(runner), null);
                runner.pauseNow();
            } else if (isBetweenTransactions()
                    && runner.wantsNews(awaitsCommit)
                    && (advanced(runner).hasOpenElements() || runner.awaitsCommit())) {
                runner.seal(Block.Then.COMMIT, null);
            }
        }
        report();
    }

    public void obey(ScopeCommand command) {
        settle();
        for (int index = 0; index < runners.size(); index++) {
            if (config.scopes().get(index).name().equals(command.scope()) && command.kind() != ScopeCommand.Kind.LOOK) {
                runners.get(index).wantPause(command.kind() == ScopeCommand.Kind.PAUSE);
            }
        }
    }

    /**
     * Waits until each scope has stored all that it was given, or has fallen behind.
     *
     * @param savepoint its path; null for any other checkpoint
     */
    public List<ScopeCheckpoint> checkpoint(long id, @Nullable String savepoint) {
        if (!isBetweenTransactions()) {
            throw new IllegalStateException("A checkpoint fell inside a transaction; it must be aligned");
        }
        settle();
        if (savepoint == null) {
            sync();
        } else {
            publish(runners, savepoint);
        }
        report();
        List<ScopeCheckpoint> states = new ArrayList<>();
        long room = MAX_STORED_BACKLOG_BYTES;
        for (ScopeRunner runner : runners) {
            ScopeCheckpoint state = runner.checkpoint(id, room);
            ScopeCheckpoint.StoredBacklog backlog = state.backlog();
            room -= backlog == null ? 0 : backlog.elements().length;
            states.add(state);
        }
        return states;
    }

    public void checkpointed(long id) {
        runners.forEach(runner -> runner.checkpointed(id));
    }

    /** Returns the highest value that any open sink gives. Any thread may call this. */
    public Optional<Long> gauge(String name) {
        return runners.stream().flatMap(runner -> runner.worker().gauge(name)).max(Comparator.naturalOrder());
    }

    /** This is called once the scheduler has been closed. */
    @Override
    public void close() {
        runners.forEach(runner -> runner.worker().close());
    }

    /** The state of an earlier release comes as notes, ahead of all else. A destination of which a restored job knows nothing needs a copy. */
    private void settle() {
        Map<Integer, ScopeCheckpoint> states = restored;
        restored = null;
        for (int index = 0; states != null && isRestored && index < runners.size(); index++) {
            runners.get(index)
                    .restore(states.getOrDefault(
                            index,
                            new ScopeCheckpoint(config.scopes().get(index).id(), false, true, Map.of(), null)));
        }
    }

    private void note(Element.Note note) throws IOException {
        if (note.subject() != Element.Note.Subject.UPGRADED_LOG_STATE) {
            settle();
        }
        ScopeRunner runner = runners.get(note.scope());
        switch (note.subject()) {
            case COPY_PROGRESS -> {
                runner.addLast(note);
                runner.seal(Block.Then.COMMIT, null);
            }
            case COPY_FAILURE -> {
                String[] sentence = new String(note.content(), StandardCharsets.UTF_8).split(": ", 2);
                runner.worker().giveUp("it failed during its first copy");
                runner.worker().fail(new PenstockException(ErrorCode.valueOf(sentence[0]), sentence[1]));
            }
            case UPGRADED_LOG_STATE -> {
                ScopeCheckpoint known = requireNonNull(restored, "An upgraded state has come late")
                        .get(note.scope());
                Map<String, DestinationState> states = new HashMap<>(known == null ? Map.of() : known.destinations());
                states.put(note.destination(), Binary.fromBytes(note.content(), DestinationState::read));
                restored.put(
                        note.scope(),
                        new ScopeCheckpoint(config.scopes().get(note.scope()).id(), false, false, states, null));
                isRestored = true;
            }
            case NEEDS_COPY ->
                runner.worker().giveUp("it cannot say which related rows it was given after the checkpoint");
            case UPGRADED_COPY_STATE -> throw note.misplaced();
        }
    }

    private void resume(Element.Resume resume) {
        settle();
        if (position == null) {
            sync();
            long deadline = scheduler.nanosAfter(config.timings().stall().multipliedBy(LONG_PATIENCE));
            runners.forEach(each -> await(each, () -> each.isStoring() && !scheduler.hasPassed(deadline), 1));
            position = config.positions().parse(resume.start().position());
        }
        ScopeRunner runner = runners.get(resume.scope());
        runner.begin(resume.start(), position, transactions);
        if (!takingAll.contains(runner)) {
            takingAll.add(runner);
        }
    }

    private void begin(Element.Begin element) {
        begin = element;
        Position stream = requireNonNull(position);
        takingAll.removeIf(runner -> !runner.needsEveryTransaction(stream));
        takingAll.forEach(this::enter);
    }

    private void enter(ScopeRunner runner) {
        if (inTransaction.add(runner)) {
            advanced(runner).add(requireNonNull(begin));
        }
    }

    private void change(Element element) {
        ScopeRunner runner = runners.get(element.scope());
        if (begin != null) {
            enter(runner);
        }
        runner.add(element);
        hasNews = true;
        heapBytes += config.isolatesScopes() ? SpillQueue.heapBytes(element) : 0;
        if (heapBytes >= MAX_HEAP_BYTES) {
            heapBytes = 0;
            // The last round must have been taken up, or blocks could fill the heap.
            runners.forEach(each ->
                    await(each, () -> each.isAttached() && each.worker().view().heapBytes() > 0, 1));
            runners.stream().filter(ScopeRunner::awaitsCommit).forEach(each -> each.seal(Block.Then.FLUSH, null));
        }
    }

    private void link(Element.Linking linking) {
        if (begin != null) {
            change(linking);
        } else if (linking.step() == Element.Linking.Step.RELEASE
                || linking.step() == Element.Linking.Step.RELEASE_COPY) {
            inChunk = true;
            advanced(linking).add(linking);
        } else {
            inChunk = false;
            advanced(linking).addLast(linking);
            hasNews |= linking.step() != Element.Linking.Step.COVERED;
            commitIfDue();
        }
    }

    private void commit(Element.Commit commit) {
        Transaction transaction = requireNonNull(begin).transaction();
        Position stream = requireNonNull(position).plus(transaction);
        position = stream;
        advance = null;
        transactions++;
        currentAsOfMillis = Math.max(currentAsOfMillis, transaction.currentAsOfMillis());
        inTransaction.forEach(runner -> runner.commit(commit, stream, transactions));
        hasNews |= !inTransaction.isEmpty();
        inTransaction.clear();
        begin = null;
    }

    /** Has the scopes commit at once if the log is current. The further behind it is, the more is gained by waiting for fuller batches. */
    private void commitIfDue() {
        long now = scheduler.nanos();
        if (hasNews) {
            hasNews = false;
            lastChangeNanos = now;
            firstChangeNanos = awaitsCommit ? firstChangeNanos : now;
            awaitsCommit = true;
        }
        long most = Math.min(PATIENCE_MILLIS + PATIENCE_MILLIS_PER_SCOPE * (runners.size() - 1), MAX_PATIENCE_MILLIS);
        long patience =
                TimeUnit.MILLISECONDS.toNanos(Math.min((scheduler.epochMillis() - currentAsOfMillis) / 10, most));
        if (awaitsCommit
                && isBetweenTransactions()
                && (now - firstChangeNanos >= patience || now - lastChangeNanos >= patience / 10)) {
            awaitsCommit = false;
            for (ScopeRunner runner : runners) {
                if (runner.awaitsCommit() && runner.isAttached()) {
                    advanced(runner).seal(Block.Then.COMMIT, null);
                    awaitRoom(runner);
                }
            }
        }
    }

    private void sync() {
        Map<ScopeRunner, Long> blocks = new LinkedHashMap<>();
        for (ScopeRunner runner : runners) {
            runner.poll();
            if (runner.isAttached()) {
                blocks.put(runner, advanced(runner).seal(Block.Then.SYNC, null));
            } else {
                handOver(runner);
            }
        }
        blocks.forEach((runner, block) -> await(
                runner, () -> runner.isAttached() && runner.worker().view().lastSynced() < block, 1));
        heapBytes = 0;
    }

    /** Syncs scopes that may not be written again. So one that is merely behind is waited for too. */
    private void publish(List<ScopeRunner> some, @Nullable String savepoint) {
        List<ScopeRunner> asked = new ArrayList<>();
        for (ScopeRunner runner : some) {
            runner.poll();
            if (runner.isAttached() || runner.isHealthy()) {
                asked.add(runner);

                advanced(runner).seal(Block.Then.PUBLISH, savepoint);
            } else {
                handOver(runner);
            }
        }
        Duration stall = config.timings().stall();
        int patience = (int) Math.max(
                PUBLISH_PATIENCE,
                savepoint == null || stall.isZero()
                        ? 0
                        : config.timings().savepoint().dividedBy(stall));
        long earliest = scheduler.nanosAfter(stall.multipliedBy(patience));
        long latest = scheduler.nanosAfter(stall.multipliedBy(Math.max(LONG_PATIENCE, patience)));
        Predicate<ScopeRunner> isWorthWaiting =
                runner -> runner.isAttached() || !scheduler.hasPassed(runner.hasStalled(patience) ? earliest : latest);
        asked.forEach(runner -> await(runner, () -> runner.isStoring() && isWorthWaiting.test(runner), patience));
        heapBytes = 0;
    }

    private void handOver(ScopeRunner runner) {
        if (advanced(runner).hasOpenElements() || runner.awaitsCommit()) {
            runner.seal(Block.Then.COMMIT, null);
        }
    }

    private void awaitRoom(ScopeRunner runner) {
        await(runner, runner::isOverloaded, 1);
    }

    /** A scope is left behind if none has got anywhere for so many times the stall limit, unless it is the last that the stream waits for. */
    private void await(ScopeRunner runner, BooleanSupplier busy, int patience) {
        for (CompletableFuture<Void> step = runner.worker().nextStep();
                busy.getAsBoolean();
                step = runner.worker().nextStep()) {
            if (!scheduler.await(step, TICK)) {
                runners.forEach(ScopeRunner::poll);
                List<ScopeRunner> attached =
                        runners.stream().filter(ScopeRunner::isAttached).toList();

                if (attached.size() > 1
                        && attached.stream()
                                .allMatch(each -> each.hasStalled(patience)
                                        || each.worker().isResting())) {
                    runner.detach();
                }
            }
            runner.poll();
        }
    }

    /** The job fails once no scope is left that time alone could mend. */
    private void report() {
        List<ScopeStatus> statuses = runners.stream().map(ScopeRunner::status).toList();
        if (!statuses.equals(reported)) {
            reported = statuses;
            control.report(statuses);
        }
        if (statuses.stream()
                .allMatch(status -> status.state() == ScopeStatus.State.FAILED
                        && !requireNonNull(status.code()).retryable())) {
            throw runners.stream()
                    .map(runner -> runner.worker().view().failure())
                    .filter(Objects::nonNull)
                    .min(Comparator.comparing(failure -> failure.code() == ErrorCode.CUT_OVER))
                    .orElseThrow();
        }
    }

    /** Many scopes are brought to the same position, which is costly to spell. */
    private Element.Advance advance() {
        if (advance == null) {
            advance = new Element.Advance(requireNonNull(position).text(), currentAsOfMillis);
        }
        return advance;
    }

    private boolean isBetweenTransactions() {
        return begin == null && !inChunk;
    }

    private ScopeRunner advanced(Element element) {
        return advanced(runners.get(element.scope()));
    }

    private ScopeRunner advanced(ScopeRunner runner) {
        if (position != null) {
            runner.advanceTo(position, this::advance, transactions);
        }
        return runner;
    }
}
