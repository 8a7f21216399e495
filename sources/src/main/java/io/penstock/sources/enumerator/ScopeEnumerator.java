package io.penstock.sources.enumerator;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.stream.TableCounts;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.copy.ChunkScan;
import io.penstock.sources.copy.CopyLimit;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.split.ChunksCovered;
import io.penstock.sources.split.EnumeratorState;
import io.penstock.sources.split.Failures;
import io.penstock.sources.split.Split;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.metrics.Gauge;
import org.jspecify.annotations.Nullable;

/**
 * Runs the first copy:
 *
 * <ol>
 *   <li>Claims the sinks and notes the log's position.
 *   <li>Waits for a checkpoint to hold that position, so that no row is ever written without state behind it.
 *   <li>Cuts the tables into chunks, a few ahead of the readers.
 *   <li>Hands out the log, once completed checkpoints cover every chunk.
 * </ol>
 *
 * <p>When readers fail, Flink rolls them back but not the enumerator. So it takes only completed checkpoints as news.
 */
public final class ScopeEnumerator implements SplitEnumerator<Split, EnumeratorState> {

    private static final long NO_CHECKPOINT = Long.MAX_VALUE;

    private final SplitEnumeratorContext<Split> context;
    private final SourceConfig config;
    private final Scheduler scheduler;

    private final CopyLimit.Cutter pace;
    private final int chunksAhead;
    private final String lineage;
    private String definition;
    private final Deque<Long> tablesLeft;
    private final TableCounts shownAsLeft = new TableCounts();
    private final Deque<Split.Rows> chunks = new ArrayDeque<>();
    private final Set<Long> uncovered;
    private final TreeSet<Integer> idleReaders = new TreeSet<>();

    private @Nullable StoredLog log;
    private @Nullable Row cursor;
    private long nextChunkId;
    private boolean begun;
    private boolean startIsCheckpointed;
    private long firstCheckpointWithStart = NO_CHECKPOINT;
    private boolean lastCutIsCheckpointed;
    private long firstCheckpointWithLastCut = NO_CHECKPOINT;
    private boolean cutting;

    // This is opened and used on the worker thread.
    private volatile @Nullable ChunkReader cutter;

    /** Takes the scheduler over. */
    public ScopeEnumerator(
            SplitEnumeratorContext<Split> context, SourceConfig config, EnumeratorState state, Scheduler scheduler) {
        this.scheduler = scheduler;
        CopyLimit limit = new CopyLimit(config.copyRowsPerSecond());
        this.pace = limit.cutter(context.currentParallelism());
        this.chunksAhead = limit.isSet() ? 1 : 2 * context.currentParallelism();
        this.context = context;
        this.config = config;

        this.lineage = state.lineage();
        this.definition = state.definition();
        // Until the copy has begun, the job's tables count and not the checkpoint's: a pattern can have found more.
        this.tablesLeft =
                new ArrayDeque<>((state.begun() ? state : EnumeratorState.initial(lineage, config)).tablesLeft());
        this.uncovered = new TreeSet<>(state.uncovered());
        this.cursor = state.cursor();
        this.nextChunkId = state.nextChunkId();
        this.begun = state.begun();
        this.startIsCheckpointed = state.begun();
        this.lastCutIsCheckpointed = state.begun() && tablesLeft.isEmpty();

        state.unassigned().forEach(this::takeBack);
        tablesLeft.forEach(shownAsLeft::count);
        context.metricGroup().addGroup("penstock").gauge(TableCounts.LEFT, (Gauge<Number>) () -> shownAsLeft);
    }

    @Override
    public void start() {
        if (!begun) {
            definition = ScopeDefinition.of(config.scopes().get(0)).text();
            context.callAsync(() -> FirstStart.make(config, lineage, scheduler), (first, failure) -> {
                if (failure != null) {
                    throw Failures.forFlink(failure);
                }
                log = first.log();
                begun = true;
                first.outdated().forEach(this::outdate);
                advance();
            });
            return;
        }
        try {
            if (config.reviser() == null) {
                requireUnedited();
            } else if (log != null) {
                log = leavingOutEdited(log);
            }
        } catch (PenstockException e) {
            throw Failures.forFlink(e);
        }
        noteUndoneChunks();
        advance();
    }

    private void requireUnedited() {
        Scope scope = config.scopes().get(0);
        ScopeDefinition copied = ScopeDefinition.parse(definition);
        // The log's split knows the shapes from then on, but the copy has only those of the job.
        if (!tablesLeft.isEmpty() || !chunks.isEmpty()) {
            copied.requireUnchanged(scope);
        }
        definition = ScopeDefinition.of(copied.expecting(scope).narrow(scope)).text();
    }

    /** A table that has changed in the middle of the first copy gets no more of it, and is copied again once the log is open. */
    private StoredLog leavingOutEdited(StoredLog unread) {
        Map<String, ScopeState> states = new HashMap<>();
        for (int index = 0; index < config.scopes().size(); index++) {
            String key = config.scopes().id(index).key();
            ScopeState state = unread.scopes().get(key);
            Scope scope = config.scopes().get(index);
            if (state != null) {
                ScopeDefinition known = state.definition();
                for (TablePlan table : scope.tables()) {
                    TableRecord.Difference difference =
                            known.continues(table) ? known.differenceFrom(table).orElse(null) : null;
                    if (difference != null && !difference.atSource()) {
                        throw ScopeDefinition.edited(table.name() + " is not as the checkpoint has it");
                    } else if (difference != null) {
                        // A sink has come further than this checkpoint, through DDL that it followed in place.
                        known = known.outdating(table.name().toString(), difference.reason());
                    }
                }
                states.put(key, state.withDefinition(known.agreedWith(ScopeDefinition.of(scope))));
            }
        }
        stopCutting(table -> ChunkScan.holdersOf(table, config.scopes()).isEmpty());
        return unread.withScopes(states);
    }

    /** A table that DDL has changed under a chunk gets no more of the first copy, and is copied again once the log is open. */
    private void outdate(PenstockException.Outdated outdated) {
        log = requireNonNull(log)
                .withEachScope(scope ->
                        scope.withDefinition(scope.definition().outdating(outdated.table(), outdated.reason())));
        TableName name = TableName.parse(outdated.table());
        stopCutting(table -> config.scopes().all().stream()
                .anyMatch(scope -> scope.has(name) && scope.table(name).id() == table));
    }

    private void stopCutting(Predicate<Long> tables) {
        if (!tablesLeft.isEmpty() && tables.test(tablesLeft.element())) {
            cursor = null;
        }
        tablesLeft.stream().filter(tables).forEach(shownAsLeft::forget);
        tablesLeft.removeIf(tables);
    }

    /** Chunks that were emitted after the last checkpoint are read again, and may then lack rows that the targets have. */
    private void noteUndoneChunks() {
        if (log != null) {
            log = log.withEachScope(ScopeState::withCopyUndone);
        }
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        idleReaders.add(reader);
        advance();
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        if (event instanceof ScopeSignal) {
            // Only the readers know which of them has the log.
            context.registeredReaders().keySet().forEach(each -> context.sendEventToSourceReader(each, event));
            return;
        }
        for (Split.EmittedChunk chunk : ((ChunksCovered) event).chunks()) {
            PenstockException.Outdated outdated = chunk.outdated();
            if (uncovered.remove(chunk.id()) && outdated != null) {
                outdate(outdated);
            }
        }
        context.sendEventToSourceReader(reader, event);
        advance();
    }

    @Override
    public void addSplitsBack(List<Split> splits, int reader) {
        idleReaders.remove(reader);
        splits.forEach(this::takeBack);
        noteUndoneChunks();
    }

    @Override
    public void addReader(int reader) {
        // Readers ask when they want work.
    }

    @Override
    public EnumeratorState snapshotState(long checkpointId) {
        if (begun) {
            firstCheckpointWithStart = Math.min(firstCheckpointWithStart, checkpointId);
        }
        if (begun && tablesLeft.isEmpty()) {
            firstCheckpointWithLastCut = Math.min(firstCheckpointWithLastCut, checkpointId);
        }
        List<Split> unassigned = new ArrayList<>(chunks);
        if (log != null) {
            unassigned.add(new Split.Log(log));
        }
        return new EnumeratorState(
                lineage,
                definition,
                begun,
                List.copyOf(tablesLeft),
                cursor,
                nextChunkId,
                unassigned,
                List.copyOf(uncovered));
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        startIsCheckpointed |= checkpointId >= firstCheckpointWithStart;
        lastCutIsCheckpointed |= checkpointId >= firstCheckpointWithLastCut;

        advance();
    }

    @Override
    public void close() {
        closeCutter();
        scheduler.close();
    }

    private void closeCutter() {
        ChunkReader open = cutter;
        cutter = null;
        if (open != null) {
            open.close();
        }
    }

    private void takeBack(Split split) {
        if (split instanceof Split.Rows chunk) {
            chunks.add(chunk);
        } else {
            log = ((Split.Log) split).stored();
        }
    }

    private void advance() {
        idleReaders.retainAll(context.registeredReaders().keySet());
        while (startIsCheckpointed && !idleReaders.isEmpty() && !chunks.isEmpty()) {
            context.assignSplit(chunks.remove(), requireNonNull(idleReaders.pollFirst()));
        }
        // The log fences the first copy out. So a checkpoint must have the claims, and must not go back to a table that
        // was left out.
        if (log != null
                && (lastCutIsCheckpointed || config.afresh())
                && !idleReaders.isEmpty()
                && tablesLeft.isEmpty()
                && uncovered.isEmpty()
                && !cutting) {
            context.assignSplit(new Split.Log(log), requireNonNull(idleReaders.pollFirst()));
            log = null;
        }
        if (begun && !cutting && !tablesLeft.isEmpty() && chunks.size() < chunksAhead) {
            cutChunk(tablesLeft.element(), cursor);
        }
    }

    private void cutChunk(long table, @Nullable Row after) {
        cutting = true;
        context.callAsync(
                () -> Optional.ofNullable(
                        ChunkScan.nextBound(cutter(), pace, ChunkScan.holdersOf(table, config.scopes()), after)),
                (upTo, failure) -> {
                    cutting = false;
                    if (failure != null) {
                        outdate(PenstockException.findIn(failure)
                                .map(PenstockException::outdated)
                                .filter(any -> config.followsChanges())
                                .orElseThrow(() -> Failures.forFlink(failure)));
                    } else if (Objects.equals(tablesLeft.peek(), table)) {
                        addChunk(table, after, upTo.orElse(null));
                    }
                    if (tablesLeft.isEmpty()) {
                        closeCutter();
                    }
                    advance();
                });
    }

    private void addChunk(long table, @Nullable Row after, @Nullable Row upTo) {
        chunks.add(new Split.Chunk(nextChunkId, table, after, upTo));
        uncovered.add(nextChunkId++);
        cursor = upTo;
        if (upTo == null) {
            shownAsLeft.forget(tablesLeft.remove());
        }
    }

    private ChunkReader cutter() {
        ChunkReader open = cutter;
        if (open == null) {
            open = config.engine().database().openChunkReader();
            cutter = open;
        }
        return open;
    }
}
