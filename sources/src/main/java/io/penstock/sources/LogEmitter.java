package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Stamp;
import io.penstock.sources.engine.LogStart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Numbers and stamps the log's elements as they are emitted, and so knows the position that a checkpoint must hold. */
final class LogEmitter {
    /** Markers also go inside a large transaction, so that the sequencer need not hold all of it. */
    private static final int MARKER_INTERVAL = 4096;

    private final String lineage;
    private final Map<Long, Integer> generations;
    private final Map<Long, Integer> raisedSinceMarker = new HashMap<>();

    private Position position;
    private String notes;
    private @Nullable Position horizon;
    private List<Position> sinkPositions = List.of();
    private long sequence;

    LogEmitter(Split.Log split, Position.Format positions) {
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
                lineage, new LogStart(position.text(), notes), horizon == null ? null : horizon.text(), generations);
    }

    void emit(Delivery.LogOpened opened, Consumer<Element> out) {
        horizon = opened.horizon();
        sinkPositions = opened.sinkPositions();
        out.accept(new Element.Resume(
                ++sequence, opened.epoch(), position.text(), opened.horizon().text()));
        mark(out);
    }

    void emit(Delivery.LogBatch batch, Consumer<Element> out) {
        for (Delivery.Span span : batch.spans()) {
            Transaction transaction = span.transaction();
            boolean replayed = isReplayed(transaction);
            boolean behindCopy = requireNonNull(horizon).contains(transaction);
            out.accept(new Element.Begin(++sequence, transaction));
            for (long index = 1; index <= span.elements(); index++) {
                Element element = requireNonNull(batch.elements().poll());
                out.accept(
                        element instanceof Change change
                                ? stamp(change, replayed, behindCopy, transaction)
                                : truncate(((Element.Truncate) element).table()));
                if (index % MARKER_INTERVAL == 0) {
                    mark(out);
                }
            }
            out.accept(new Element.Commit(++sequence));
            position = position.plus(transaction);
        }
        notes = batch.notes();
        mark(out);
    }

    private boolean isReplayed(Transaction transaction) {
        for (Position stored : sinkPositions) {
            if (stored.contains(transaction)) {
                return true;
            }
        }
        return false;
    }

    private Change stamp(Change change, boolean replayed, boolean behindCopy, Transaction transaction) {
        Stamp stamp = new Stamp(
                generations.getOrDefault(change.key().table(), 0),
                replayed,
                behindCopy,
                change.mayNeedReadBack() ? transaction : null);
        return new Change(++sequence, change.key(), change.verdict(), change.row(), change.newKey(), stamp);
    }

    private Element truncate(long table) {
        raisedSinceMarker.put(table, generations.merge(table, 1, Integer::sum));
        return new Element.Truncate(++sequence, table);
    }

    private void mark(Consumer<Element> out) {
        out.accept(new Element.Marker(++sequence, 0, 1, Map.copyOf(raisedSinceMarker)));
        raisedSinceMarker.clear();
    }
}
