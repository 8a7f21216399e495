package io.penstock.sources.log;

import io.penstock.model.memory.HeapShare;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.engine.Cascaded;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.judge.Route;
import io.penstock.sources.judge.Routes;
import io.penstock.sources.judge.RowChange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gathers what a log reader passes on into batches of whole transactions, judging a few thousand changes at a time. */
final class BatchBuilder implements LogReader.Listener, AutoCloseable {
    private static final int MAX_UNJUDGED = 4096;
    private static final long MAX_UNJUDGED_BYTES = HeapShare.STEP.bytes();
    // A batch is gathered for longer the further behind the log is.
    private static final long MIN_AGE_MILLIS = 1;
    private static final long MAX_AGE_MILLIS = 5;
    private static final long LAG_PER_AGE = 20;

    private final Judge judge;
    private final Supplier<String> notes;
    private final Path spillDirectory;
    private final Routes routes;
    private final int scopeCount;
    private final boolean alters;
    private final Scheduler clock;
    private final Consumer<Element> observer;
    private final List<RowChange> unjudged = new ArrayList<>();
    // This keeps the elements in their order, once the changes among them have been judged.
    private final List<Runnable> waiting = new ArrayList<>();
    private final Deque<PendingCommit> commits = new ArrayDeque<>();
    private final Consumer<Element.Keyed> keep = this::keep;

    private SpillQueue elements;
    private List<LogBatch.Span> spans = new ArrayList<>();
    private final List<LogBatch.Reshaping> reshapings = new ArrayList<>();
    private boolean changesNotes;
    private final List<LogBatch.Rename> renames = new ArrayList<>();
    private long unjudgedBytes;
    private long elementsInTransaction;
    private boolean inTransaction;
    private boolean restructured;
    private long dueNanos;

    /** @param changesBefore how many of the waiting elements came before it */
    private record PendingCommit(
            Transaction transaction,
            int changesBefore,
            List<LogBatch.Rename> renames,
            @Nullable String notes) {}

    /**
     * @param alters false for a job whose readers keep the rows that they have been given, and can have none of them altered
     * @param observer hears of each element as it is kept
     */
    BatchBuilder(
            Scopes scopes,
            boolean alters,
            Judge judge,
            Supplier<String> notes,
            Consumer<Element> observer,
            Scheduler clock,
            Path spillDirectory) {
        this.routes = new Routes(scopes);
        this.scopeCount = scopes.size();
        this.alters = alters;
        this.observer = observer;
        this.clock = clock;
        this.notes = notes;
        this.judge = judge;
        this.spillDirectory = spillDirectory;
        this.elements = new SpillQueue(spillDirectory, SpillQueue.BATCH_HEAP_BYTES);
    }

    @Override
    public void change(TablePlan table, @Nullable Row before, @Nullable Row after) {
        Route route = routes.of(table);
        Collection<Route.Holder> candidates = route.candidates(before, after);
        for (Route.Holder holder : candidates) {
            add(new RowChange(holder.scope(), planOf(holder, table), before, after, false));
        }
        if (before != null && route.hidesOrigin(before)) {
            Element departure = new Element.Departure(
                    Element.UNORDERED,
                    table.keyOfSourceRow(before),
                    candidates.stream().map(Route.Holder::scope).toList(),
                    List.of(),
                    false);
            queue(() -> keep(departure));
        }
    }

    @Override
    public void uncertainChange(TablePlan table, @Nullable Row before, Row after) {
        routes.of(table)
                .all()
                .forEach(holder -> add(new RowChange(holder.scope(), planOf(holder, table), before, after, true)));
    }

    @Override
    public boolean isOutside(TablePlan table, Row row) {
        return scopeCount == 1 && judge.knowsOutside(table, row);
    }

    /** With one scope the log is read by its own plans, which say best what shape each row has. */
    private TablePlan planOf(Route.Holder holder, TablePlan read) {
        return scopeCount == 1 ? read : holder.plan();
    }

    private void add(RowChange change) {
        // So most rows that match nothing are garbage while they are still in the processor's cache.
        if (waiting.isEmpty() && judge.judgeAtOnce(change)) {
            inTransaction = true;
            closeSpansAt(0);
            change.emit(keep);
            return;
        }
        unjudged.add(change);
        unjudgedBytes += change.heapBytes();
        queue(() -> change.emit(keep));
    }

    private void queue(Runnable keeping) {
        inTransaction = true;
        waiting.add(keeping);
        if (waiting.size() >= MAX_UNJUDGED || unjudgedBytes >= MAX_UNJUDGED_BYTES) {
            judgeAll();
        }
    }

    @Override
    public void truncate(TablePlan table) {
        for (Route.Holder holder : routes.of(table).all()) {
            queue(() -> keep(new Element.Truncate(Element.UNORDERED, holder.scope(), table.id())));
        }
    }

    @Override
    public boolean cascade(TablePlan table, Cascaded cascade) {
        List<Route.Holder> holders = routes.of(table).all();
        Row from = cascade.from();
        boolean isFollowed = holders.stream()
                .map(holder -> holder.plan().membership())
                .allMatch(links -> links != null
                        && links.followsCascade(table.name(), cascade.parent(), cascade.columns(), from != null));
        if (isFollowed && from != null) {
            holders.forEach(
                    holder -> add(RowChange.ofCascade(holder.scope(), planOf(holder, table), from, cascade.to())));
        }
        return isFollowed;
    }

    @Override
    public void reshape(TablePlan table) {
        reshape(table, scopes -> scopes.reshaped(Map.of(table.id(), table.shape())));
    }

    @Override
    public void alter(TablePlan table, Alteration alteration) {
        if (!alters && routes.of(table).all().stream().anyMatch(holder -> alteration.changesRowsOf(holder.plan()))) {
            LogReader.Listener.super.alter(table, alteration);
        }
        reshape(table, scopes -> scopes.altered(table.id(), alteration));
        if (scopeCount > 1 && !alteration.renames().isEmpty()) {
            // Another scope may be waiting to copy the table.
            rename(table.name(), new Renaming(table.name().toString(), alteration.renames()));
        }
    }

    private void reshape(TablePlan table, UnaryOperator<Scopes> change) {
        routes.reshape(table, change);
        changesNotes = true;
        queue(() -> reshapings.add(new LogBatch.Reshaping(elementsInTransaction, change)));
    }

    @Override
    public void rename(TableName table, Renaming renaming) {
        inTransaction = true;
        renames.add(new LogBatch.Rename(table, renaming));
    }

    @Override
    public void restructure() {
        restructured = true;
        // On Vitess, a shard that takes a change after the others alters only the notes.
        changesNotes = true;
    }

    /** Returns whether there has been DDL that may have changed the structure since this was last asked. */
    boolean takeRestructured() {
        boolean was = restructured;
        restructured = false;
        return was;
    }

    @Override
    public void raiseHorizon(Position horizon) {
        IntStream.range(0, scopeCount)
                .forEach(scope -> queue(() -> keep(new Element.Horizon(Element.UNORDERED, scope, horizon.text(), 0))));
    }

    @Override
    public void commit(Transaction transaction) {
        if (!hasCommits()) {
            long age = (clock.epochMillis() - transaction.currentAsOfMillis()) / LAG_PER_AGE;
            dueNanos = clock.nanosAfter(Duration.ofMillis(Math.max(MIN_AGE_MILLIS, Math.min(age, MAX_AGE_MILLIS))));
        }
        inTransaction = false;
        commits.add(new PendingCommit(
                transaction,
                waiting.size(),
                renames.isEmpty() ? List.of() : List.copyOf(renames),
                changesNotes ? notes.get() : null));
        renames.clear();
        changesNotes = false;
    }

    /** Returns whether a batch should go now. One can end only at a commit. */
    boolean isReady(boolean logIsIdle) {
        return !inTransaction && hasCommits() && (logIsIdle || elements.isFull() || clock.hasPassed(dueNanos));
    }

    /** Returns whether nothing has been passed on since the last batch was taken. */
    boolean isEmpty() {
        return !inTransaction && !hasCommits();
    }

    LogBatch take() {
        judgeAll();
        LogBatch batch = new LogBatch(spans, elements, notes.get());
        spans = new ArrayList<>();
        elements = new SpillQueue(spillDirectory, SpillQueue.BATCH_HEAP_BYTES);
        return batch;
    }

    @Override
    public void close() {
        elements.close();
    }

    private boolean hasCommits() {
        return !commits.isEmpty() || !spans.isEmpty();
    }

    private void judgeAll() {
        judge.judge(unjudged);
        for (int index = 0; index < waiting.size(); index++) {
            closeSpansAt(index);
            waiting.get(index).run();
        }
        closeSpansAt(waiting.size());
        unjudged.clear();
        waiting.clear();
        unjudgedBytes = 0;
    }

    private void closeSpansAt(int changesBefore) {
        while (!commits.isEmpty() && commits.element().changesBefore() == changesBefore) {
            PendingCommit commit = commits.remove();
            spans.add(new LogBatch.Span(
                    commit.transaction(),
                    elementsInTransaction,
                    List.copyOf(reshapings),
                    commit.renames(),
                    commit.notes()));
            reshapings.clear();
            elementsInTransaction = 0;
        }
    }

    private void keep(Element element) {
        observer.accept(element);
        elements.add(element);
        elementsInTransaction++;
    }
}
