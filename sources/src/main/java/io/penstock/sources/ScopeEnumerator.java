package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.PenstockException;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs the copy:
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
final class ScopeEnumerator implements SplitEnumerator<Split, CopyState> {
    private static final long NO_CHECKPOINT = Long.MAX_VALUE;

    private final SplitEnumeratorContext<Split> context;
    private final Feed feed;
    private final Scope scope;
    private final CopyLimit.Cutter pace;
    private final int chunksAhead;
    private final String lineage;
    private String definition;
    private final Deque<Long> tablesLeft;
    private final Deque<Split.Rows> chunks = new ArrayDeque<>();
    private final Set<Long> uncovered;
    private final TreeSet<Integer> idleReaders = new TreeSet<>();

    private Split.@Nullable Log log;
    private @Nullable Row cursor;
    private long nextChunkId;
    private boolean begun;
    private boolean startIsCheckpointed;
    private long firstCheckpointWithStart = NO_CHECKPOINT;
    private boolean cutting;

    // Opened and used on the worker thread.
    private volatile @Nullable ChunkReader cutter;

    ScopeEnumerator(SplitEnumeratorContext<Split> context, Feed feed, CopyState state) {
        CopyLimit limit = feed.limit();
        this.pace = limit.cutter(context.currentParallelism());
        this.chunksAhead = limit.isSet() ? 1 : 2 * context.currentParallelism();
        this.context = context;
        this.feed = feed;
        this.scope = feed.copied();
        this.lineage = state.lineage();
        this.definition = state.definition();
        this.tablesLeft = new ArrayDeque<>(
                // Until the copy has begun, the job's tables count and not the checkpoint's: a pattern can have found
                // more.
                (state.begun() ? state : CopyState.initial(lineage, scope)).tablesLeft());
        this.uncovered = new TreeSet<>(state.uncovered());
        this.cursor = state.cursor();
        this.nextChunkId = state.nextChunkId();
        this.begun = state.begun();
        this.startIsCheckpointed = state.begun();
        state.unassigned().forEach(this::takeBack);
    }

    @Override
    public void start() {
        if (!begun) {
            definition = ScopeDefinition.of(scope).text();
            inBackground(this::begin, first -> {
                log = first;
                begun = true;
            });
            return;
        }
        try {
            if (feed.reviser() == null) {
                requireUnedited();
            } else if (log != null && !feed.scopes().several()) {
                log = leavingOutEdited(log);
            }
        } catch (PenstockException e) {
            throw Failures.forFlink(e);
        }
        advance();
    }

    private Split.Log begin() {
        boolean restart = feed.afresh();
        for (SinkProgress sinks : feed.afresh() ? List.<SinkProgress>of() : feed.sinks()) {
            restart |= sinks.claim(lineage);
        }
        Split.Log first = Split.Log.of(
                lineage, feed.engine().database().begin(feed.scopes().read(), restart), null, feed.scopes());
        return feed.afresh() ? first.withDefinitions(Map.of()) : first;
    }

    private void requireUnedited() {
        ScopeDefinition copied = ScopeDefinition.parse(definition);
        // The log's split knows the shapes from then on, but the copy has only those of the job.
        if (!tablesLeft.isEmpty() || !chunks.isEmpty()) {
            copied.requireUnchanged(scope);
        }
        definition = ScopeDefinition.of(copied.narrow(scope)).text();
    }

    /** A table that has changed in the middle of the first copy gets no more of it, and is copied again once the log is open. */
    private Split.Log leavingOutEdited(Split.Log unread) {
        Map<String, String> stored = unread.definitions();
        String text = stored == null ? definition : stored.get(feed.scopes().key(0));
        if (text == null) {
            return unread;
        }
        ScopeDefinition copied = ScopeDefinition.parse(text);
        for (TablePlan table : scope.tables()) {
            if (copied.continues(table) && copied.differenceFrom(table).isPresent()) {
                throw ScopeDefinition.edited(table.name() + " is not as the checkpoint has it");
            }
        }
        if (!tablesLeft.isEmpty() && !scope.has(tablesLeft.element())) {
            cursor = null;
        }
        tablesLeft.removeIf(table -> !scope.has(table));
        return unread.withDefinitions(Map.of(
                feed.scopes().key(0),
                copied.agreedWith(ScopeDefinition.of(scope)).text()));
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        idleReaders.add(reader);
        advance();
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        ((ChunksCovered) event).ids().forEach(uncovered::remove);
        context.sendEventToSourceReader(reader, event);
        advance();
    }

    @Override
    public void addSplitsBack(List<Split> splits, int reader) {
        idleReaders.remove(reader);
        splits.forEach(this::takeBack);
    }

    @Override
    public void addReader(int reader) {
        // Readers ask when they want work.
    }

    @Override
    public CopyState snapshotState(long checkpointId) {
        if (begun) {
            firstCheckpointWithStart = Math.min(firstCheckpointWithStart, checkpointId);
        }
        List<Split> unassigned = new ArrayList<>(chunks);
        if (log != null) {
            unassigned.add(log);
        }
        return new CopyState(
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
        advance();
    }

    @Override
    public void close() {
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
            log = (Split.Log) split;
        }
    }

    private void advance() {
        idleReaders.retainAll(context.registeredReaders().keySet());
        while (startIsCheckpointed && !idleReaders.isEmpty() && !chunks.isEmpty()) {
            context.assignSplit(chunks.remove(), requireNonNull(idleReaders.pollFirst()));
        }
        if (log != null && !idleReaders.isEmpty() && tablesLeft.isEmpty() && uncovered.isEmpty()) {
            context.assignSplit(log, requireNonNull(idleReaders.pollFirst()));
            log = null;
        }
        if (begun && !cutting && !tablesLeft.isEmpty() && chunks.size() < chunksAhead) {
            cutChunk(scope.table(tablesLeft.element()), cursor);
        }
    }

    private void cutChunk(TablePlan table, @Nullable Row after) {
        cutting = true;
        long id = nextChunkId;
        inBackground(
                () -> new Split.Chunk(id, table.id(), after, pace.nextBound(this::cutter, table, after)), chunk -> {
                    cutting = false;
                    nextChunkId++;
                    chunks.add(chunk);
                    uncovered.add(id);
                    cursor = chunk.upTo();
                    if (cursor == null) {
                        tablesLeft.remove();
                    }
                    if (tablesLeft.isEmpty()) {
                        close();
                    }
                });
    }

    private ChunkReader cutter() {
        ChunkReader open = cutter;
        if (open == null) {
            open = feed.engine().database().openChunkReader();
            cutter = open;
        }
        return open;
    }

    private <T> void inBackground(Callable<T> work, Consumer<T> then) {
        context.callAsync(work, (result, failure) -> {
            if (failure != null) {
                throw Failures.forFlink(failure);
            }
            then.accept(result);
            advance();
        });
    }
}
