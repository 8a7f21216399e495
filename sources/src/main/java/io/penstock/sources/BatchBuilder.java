package io.penstock.sources;

import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.Row;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.judge.RowChange;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers what a log reader passes on into batches of whole transactions, judging a few thousand changes at a time. */
final class BatchBuilder implements LogReader.Listener, AutoCloseable {
    private static final int MAX_UNJUDGED = 4096;
    private static final long MAX_UNJUDGED_BYTES = 4L << 20;
    private static final long MAX_AGE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Judge judge;
    private final Supplier<String> notes;
    private final Path spillDirectory;
    private final Routes routes;
    private final List<RowChange> unjudged = new ArrayList<>();

    // For each of those, where its elements go.
    private final List<Consumer<Element.Change>> outlets = new ArrayList<>();
    private final Deque<PendingCommit> commits = new ArrayDeque<>();
    private final Consumer<Element.Change> keep = this::keep;

    private SpillQueue elements;
    private List<Delivery.Span> spans = new ArrayList<>();
    private Map<Long, TableShape> shapes = Map.of();
    private final List<Delivery.Rename> renames = new ArrayList<>();
    private long unjudgedBytes;
    private long elementsInTransaction;
    private boolean inTransaction;
    private long firstCommitNanos;

    /** @param changesBefore how many of the unjudged changes came before it */
    private record PendingCommit(
            Transaction transaction,
            int changesBefore,
            Map<Long, TableShape> shapes,
            List<Delivery.Rename> renames,
            @Nullable String notes) {}

    BatchBuilder(Routes routes, Judge judge, Supplier<String> notes, Path spillDirectory) {
        this.routes = routes;
        this.notes = notes;
        this.judge = judge;
        this.spillDirectory = spillDirectory;
        this.elements = new SpillQueue(spillDirectory, Delivery.MAX_HEAP_BYTES);
    }

    @Override
    public void change(TablePlan table, @Nullable Row before, @Nullable Row after) {
        if (routes.isSole()) {
            add(new RowChange(table, before, after, false), keep);
            return;
        }
        Route route = routes.of(table);
        Collection<Route.Holder> candidates = route.candidates(before, after);
        if (before != null && route.hidesOrigin(before)) {
            List<Integer> except = candidates.stream().map(Route.Holder::scope).toList();
            add(
                    RowChange.leaving(table, before),
                    leaving -> keep(new Element.Departure(0, leaving.key(), except, false)));
        }
        candidates.forEach(holder -> add(new RowChange(holder.plan(), before, after, false), outletOf(holder)));
    }

    @Override
    public void obscureChange(TablePlan table, @Nullable Row before, Row after) {
        if (routes.isSole()) {
            add(new RowChange(table, before, after, true), keep);
        } else {
            routes.of(table)
                    .all()
                    .forEach(holder -> add(new RowChange(holder.plan(), before, after, true), outletOf(holder)));
        }
    }

    private Consumer<Element.Change> outletOf(Route.Holder holder) {
        return change -> keep(new Element.InScope(holder.scope(), change));
    }

    private void add(RowChange change, Consumer<Element.Change> outlet) {
        inTransaction = true;
        unjudged.add(change);
        outlets.add(outlet);
        unjudgedBytes += change.heapBytes();
        if (unjudged.size() >= MAX_UNJUDGED || unjudgedBytes >= MAX_UNJUDGED_BYTES) {
            judgeAll();
        }
    }

    @Override
    public void truncate(TablePlan table) {
        inTransaction = true;
        judgeAll();
        Element truncate = new Element.Truncate(0, table.id());
        if (routes.isSole()) {
            keep(truncate);
        } else {
            routes.of(table).all().forEach(holder -> keep(new Element.InScope(holder.scope(), truncate)));
        }
    }

    @Override
    public void reshape(TablePlan table) {
        inTransaction = true;
        routes.reshape(table);
        shapes = new HashMap<>(shapes);
        shapes.put(table.id(), table.shape());
    }

    @Override
    public void rename(TableName table, Renaming renaming) {
        inTransaction = true;
        renames.add(new Delivery.Rename(table, renaming));
    }

    @Override
    public void raiseHorizon(Position horizon) {
        inTransaction = true;
        judgeAll();
        keep(new Element.Horizon(0, horizon.text()));
    }

    @Override
    public void commit(Transaction transaction) {
        if (!hasCommits()) {
            firstCommitNanos = System.nanoTime();
        }
        inTransaction = false;
        commits.add(new PendingCommit(
                transaction,
                unjudged.size(),
                shapes,
                renames.isEmpty() ? List.of() : List.copyOf(renames),
                shapes.isEmpty() ? null : notes.get()));
        renames.clear();
        shapes = Map.of();
    }

    /** Whether a batch should go now. One can end only at a commit. */
    boolean isReady(boolean logIsIdle) {
        return !inTransaction
                && hasCommits()
                && (logIsIdle || elements.isFull() || System.nanoTime() - firstCommitNanos >= MAX_AGE_NANOS);
    }

    Delivery.LogBatch take() {
        judgeAll();
        Delivery.LogBatch batch = new Delivery.LogBatch(spans, elements, notes.get());
        spans = new ArrayList<>();
        elements = new SpillQueue(spillDirectory, Delivery.MAX_HEAP_BYTES);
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
        for (int index = 0; index < unjudged.size(); index++) {
            closeSpansAt(index);
            unjudged.get(index).emit(outlets.get(index));
        }
        closeSpansAt(unjudged.size());
        unjudged.clear();
        outlets.clear();
        unjudgedBytes = 0;
    }

    private void closeSpansAt(int changesBefore) {
        while (!commits.isEmpty() && commits.element().changesBefore() == changesBefore) {
            PendingCommit commit = commits.remove();
            spans.add(new Delivery.Span(
                    commit.transaction(), elementsInTransaction, commit.shapes(), commit.renames(), commit.notes()));
            elementsInTransaction = 0;
        }
    }

    private void keep(Element element) {
        elements.add(element);
        elementsInTransaction++;
    }
}
