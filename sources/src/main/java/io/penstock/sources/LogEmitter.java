package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Stamp;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.RepairMarks;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.LogStart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Numbers and stamps the log's elements as they are emitted, and so knows the position that a checkpoint must hold. */
final class LogEmitter {
    /** Markers also go inside a large transaction, so that the sequencer need not hold all of it. */
    private static final int MARKER_INTERVAL = 4096;

    private final Position.Format positions;
    private final String lineage;
    private final Map<Long, Integer> generations;
    private final Map<Long, Integer> raisedSinceMarker = new HashMap<>();

    private final Map<Long, TableShape> shapes;
    private final Set<Long> namedKeyTables;
    private Position position;
    private String notes;
    private @Nullable Position horizon;
    private List<Position> sinkPositions = List.of();
    private RepairMarks.Watch repairs = RepairMarks.Watch.NONE;
    private long sequence;

    /** The scope is as the split has it. */
    LogEmitter(Split.Log split, Scope scope, Position.Format positions) {
        this.shapes = new HashMap<>(scope.shapes());
        this.namedKeyTables = scope.tables().stream()
                .filter(table -> table.tracking() == Tracking.NAMED_KEY)
                .map(TablePlan::id)
                .collect(Collectors.toSet());
        this.positions = positions;
        this.lineage = split.lineage();
        this.generations = new HashMap<>(split.generations());
        this.position = positions.parse(split.start().position());
        this.notes = split.start().notes();
        String storedHorizon = split.horizon();
        this.horizon = storedHorizon == null ? null : positions.parse(storedHorizon);
    }

    Position position() {
        return position;
    }

    Split.Log split() {
        return new Split.Log(
                lineage,
                new LogStart(position.text(), notes),
                horizon == null ? null : horizon.text(),
                generations,
                shapes);
    }

    void emit(Delivery.LogOpened opened, Consumer<Element> out) {
        Gap gap = opened.gap();
        if (gap != null) {
            pass(gap, out);
        }
        horizon = opened.horizon();
        sinkPositions = opened.sinkPositions();
        repairs = opened.repairs();
        out.accept(new Element.Resume(
                ++sequence,
                opened.epoch(),
                position.text(),
                notes,
                opened.horizon().text(),
                sinkPositions.stream().map(Position::text).toList(),
                Map.copyOf(shapes)));
        mark(Map.copyOf(shapes), out);
    }

    void emit(Delivery.LogBatch batch, Consumer<Element> out) {
        int left = batch.spans().size();
        for (Delivery.Span span : batch.spans()) {
            if (!span.shapes().isEmpty()) {
                shapes.putAll(span.shapes());
                out.accept(new Element.Schema(++sequence, span.shapes()));
                mark(span.shapes(), out);
            }
            out.accept(new Element.Begin(++sequence, span.transaction()));
            emitChanges(span, batch.elements(), out);
            boolean hasNews = --left == 0 && !notes.equals(batch.notes());
            out.accept(new Element.Commit(++sequence, hasNews ? batch.notes() : span.notes()));
            position = position.plus(span.transaction());
        }
        notes = batch.notes();
        mark(Map.of(), out);
    }

    private void pass(Gap gap, Consumer<Element> out) {
        for (Element next = gap.elements().poll();
                next != null;
                next = gap.elements().poll()) {
            if (next instanceof Element.Recalled recalled) {
                out.accept(new Element.Recalled(
                        recalled.key(), generations.getOrDefault(recalled.key().table(), 0), recalled.held()));
            } else {
                raiseGeneration(((Element.Truncate) next).table());
            }
        }
        position = positions.parse(gap.end().position());
        notes = gap.end().notes();
    }

    private void raiseGeneration(long table) {
        raisedSinceMarker.put(table, generations.merge(table, 1, Integer::sum));
    }

    private void emitChanges(Delivery.Span span, SpillQueue elements, Consumer<Element> out) {
        boolean replayed = isReplayed(span.transaction());
        boolean behindCopy = requireNonNull(horizon).contains(span.transaction());
        for (long index = 1; index <= span.elements(); index++) {
            Element element = requireNonNull(elements.poll());
            if (element instanceof Change change) {
                out.accept(stamp(change, replayed, behindCopy, span));
            } else if (element instanceof Element.Horizon raised) {
                out.accept(new Element.Horizon(++sequence, raised.position()));
            } else {
                truncate(((Element.Truncate) element).table(), out);
            }
            if (index % MARKER_INTERVAL == 0) {
                mark(Map.of(), out);
            }
        }
    }

    private boolean isReplayed(Transaction transaction) {
        for (Position stored : sinkPositions) {
            if (stored.contains(transaction)) {
                return true;
            }
        }
        return false;
    }

    private Change stamp(Change change, boolean replayed, boolean behindCopy, Delivery.Span span) {
        Stamp stamp = new Stamp(
                generations.getOrDefault(change.key().table(), 0),
                replayed,
                behindCopy,
                change.mayNeedReadBack() || hasNamedKey(change) ? span.transaction() : null,
                repairs.covers(change.key()));
        // A new shape goes ahead of its whole transaction, whose first rows may be older than the column.
        TableShape shape =
                span.shapes().isEmpty() ? null : span.shapes().get(change.key().table());
        Row row = change.row();
        if (row != null && shape != null) {
            row = row.paddedTo(shape.delivered().size());
        }
        return new Change(++sequence, change.key(), change.verdict(), row, change.newKey(), stamp);
    }

    /** The marker comes at once, since the deletes of a changelog's sweep belong here. */
    private void truncate(long table, Consumer<Element> out) {
        raiseGeneration(table);
        out.accept(new Element.Truncate(++sequence, table));
        mark(Map.of(), out);
    }

    /** The scope function reads such a key back whenever two rows could share it. */
    private boolean hasNamedKey(Change change) {
        return !namedKeyTables.isEmpty() && namedKeyTables.contains(change.key().table());
    }

    private void mark(Map<Long, TableShape> newShapes, Consumer<Element> out) {
        out.accept(new Element.Marker(++sequence, 0, 1, Map.copyOf(raisedSinceMarker), newShapes));
        raisedSinceMarker.clear();
    }
}
