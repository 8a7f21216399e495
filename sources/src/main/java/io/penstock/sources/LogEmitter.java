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
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.LogStart;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Numbers and stamps the log's elements as they are emitted, and so knows all that a checkpoint must hold. */
final class LogEmitter {
    /** Markers also go inside a large transaction, so that the sequencer need not hold all of it. */
    private static final int MARKER_INTERVAL = 4096;

    private final Position.Format positions;
    private final String lineage;
    private final EmittedScopes scopes;
    private Position position;
    private String notes;
    private @Nullable Position horizon;
    private List<Position> sinkPositions = List.of();
    private List<Position> backupPositions = List.of();
    private RepairMarks.Watch repairs = RepairMarks.Watch.NONE;
    private long sequence;

    LogEmitter(Split.Log split, Scopes planned, Position.Format positions) {
        this.positions = positions;
        this.lineage = split.lineage();
        this.scopes = new EmittedScopes(split, planned);
        this.position = positions.parse(split.start().position());
        this.notes = split.start().notes();
        String storedHorizon = split.horizon();
        this.horizon = storedHorizon == null ? null : positions.parse(storedHorizon);
    }

    Position position() {
        return position;
    }

    Split.Log split() {
        return scopes.split(lineage, new LogStart(position.text(), notes), horizon == null ? null : horizon.text());
    }

    void emit(Delivery delivery, Consumer<Element> out) {
        if (delivery instanceof Delivery.LogBatch batch) {
            emitBatch(batch, out);
        } else if (delivery instanceof Delivery.LogOpened opened) {
            resume(opened, out);
        } else if (delivery instanceof Delivery.Planned planned) {
            announce(scopes.follow(planned), out);
        } else if (delivery instanceof Delivery.Recopied recopied) {
            emitRecopy(recopied, out);
        } else {
            ((Delivery.Pause) delivery).answer().accept(scopes.standing(split()));
        }
    }

    private void resume(Delivery.LogOpened opened, Consumer<Element> out) {
        scopes.follow(opened.planned());
        // The scope function must know the plans before it hears of any key.
        mark(scopes.byPlace(), out);
        Gap gap = opened.gap();
        if (gap != null) {
            pass(gap, out);
        }
        horizon = opened.horizon();
        sinkPositions = opened.sinks().stream()
                .flatMap(sinks -> sinks.positions().stream())
                .distinct()
                .toList();
        backupPositions = opened.sinks().stream()
                .flatMap(sinks -> sinks.backupPositions().stream())
                .distinct()
                .toList();
        repairs = opened.repairs();
        scopes.byPlace().forEach((place, scope) -> {
            Delivery.Fenced sinks = opened.sinks().get(place);
            out.accept(scopes.wrap(
                    place,
                    new Element.Resume(
                            ++sequence,
                            sinks.epoch(),
                            position.text(),
                            notes,
                            opened.horizon().text(),
                            opened.head().text(),
                            sinks.positions().stream().map(Position::text).toList(),
                            scope,
                            lineage,
                            sinks.afresh())));
        });
        mark(Map.of(), out);
    }

    private void announce(Map<Integer, Scope> changed, Consumer<Element> out) {
        changed.forEach((place, scope) -> out.accept(scopes.wrap(place, new Element.Schema(++sequence, scope))));
        mark(changed, out);
    }

    private void emitBatch(Delivery.LogBatch batch, Consumer<Element> out) {
        int left = batch.spans().size();
        for (Delivery.Span span : batch.spans()) {
            if (!span.shapes().isEmpty()) {
                announce(scopes.reshape(span.shapes()), out);
            }
            if (!span.renames().isEmpty()) {
                scopes.hear(span.renames());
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

    private void emitRecopy(Delivery.Recopied copy, Consumer<Element> out) {
        int place = copy.scope();
        Scope scope = scopes.admit(place, copy.tables());
        out.accept(scopes.wrap(
                place,
                new Element.Recopy(
                        ++sequence,
                        scope,
                        copy.tables().stream().map(TablePlan::id).toList(),
                        copy.blueprint())));
        mark(Map.of(place, scope), out);
        for (Element next = copy.rows().poll(); next != null; next = copy.rows().poll()) {
            if (next instanceof Element.Copied row) {
                out.accept(scopes.wrap(
                        place,
                        new Element.Recopied(
                                ++sequence,
                                row.key(),
                                scopes.generation(place, row.key().table()),
                                row.row())));
            } else {
                long table = ((Element.Truncate) next).table();
                scopes.raiseGeneration(place, table);
                out.accept(scopes.wrap(place, new Element.Truncate(++sequence, table)));
            }
            if (sequence % MARKER_INTERVAL == 0) {
                mark(Map.of(), out);
            }
        }
        horizon = requireNonNull(horizon).union(copy.horizon());
        notes = copy.notes();
        out.accept(scopes.wrap(
                place, new Element.RecopyEnd(++sequence, copy.horizon().text(), notes)));
        mark(Map.of(), out);
    }

    /** Only a sole scope has an archive. */
    private void pass(Gap gap, Consumer<Element> out) {
        for (Element next = gap.elements().poll();
                next != null;
                next = gap.elements().poll()) {
            if (next instanceof Element.Truncate truncate) {
                scopes.raiseGeneration(0, truncate.table());
            } else if (next instanceof Element.Recalled recalled
                    && scopes.get(0).has(recalled.key().table())) {
                out.accept(new Element.Recalled(
                        recalled.key(), scopes.generation(0, recalled.key().table()), recalled.held()));
            }
        }
        position = positions.parse(gap.end().position());
        notes = gap.end().notes();
    }

    private void emitChanges(Delivery.Span span, SpillQueue elements, Consumer<Element> out) {
        boolean replayed = anyContains(sinkPositions, span.transaction());
        boolean backedUp = replayed && anyContains(backupPositions, span.transaction());
        boolean behindCopy = requireNonNull(horizon).contains(span.transaction());
        for (long index = 1; index <= span.elements(); index++) {
            Element next = requireNonNull(elements.poll());
            int place = next instanceof Element.InScope wrapped ? wrapped.scope() : 0;
            Element element = next.bare();
            if (element instanceof Change change) {
                out.accept(scopes.wrap(place, stamp(place, change, replayed, backedUp, behindCopy, span)));
            } else if (element instanceof Element.Departure departure) {
                out.accept(new Element.Departure(++sequence, departure.key(), departure.except(), replayed));
            } else if (element instanceof Element.Horizon raised) {
                out.accept(new Element.Horizon(++sequence, raised.position()));
            } else {
                truncate(place, ((Element.Truncate) element).table(), out);
            }
            if (index % MARKER_INTERVAL == 0) {
                mark(Map.of(), out);
            }
        }
    }

    private static boolean anyContains(List<Position> positions, Transaction transaction) {
        for (Position stored : positions) {
            if (stored.contains(transaction)) {
                return true;
            }
        }
        return false;
    }

    private Change stamp(
            int place, Change change, boolean replayed, boolean backedUp, boolean behindCopy, Delivery.Span span) {
        TablePlan table = scopes.get(place).table(change.key().table());
        // The scope function reads a named key back whenever two rows could share it.
        boolean mayReadBack = change.mayNeedReadBack() || table.tracking() == Tracking.NAMED_KEY;
        Stamp stamp = new Stamp(
                scopes.generation(place, table.id()),
                replayed,
                backedUp,
                behindCopy,
                mayReadBack ? span.transaction() : null,
                repairs.covers(table, change.key()));
        Row row = change.row();
        // A new shape goes ahead of its whole transaction, whose first rows may be older than the column.
        if (row != null && !span.shapes().isEmpty()) {
            row = row.paddedTo(table.output().columns().size());
        }
        return new Change(++sequence, change.key(), change.verdict(), row, change.newKey(), change.before(), stamp);
    }

    /** The marker comes at once, since the deletes of a changelog's sweep belong here. */
    private void truncate(int place, long table, Consumer<Element> out) {
        scopes.raiseGeneration(place, table);
        out.accept(scopes.wrap(place, new Element.Truncate(++sequence, table)));
        mark(Map.of(), out);
    }

    private void mark(Map<Integer, Scope> changed, Consumer<Element> out) {
        out.accept(new Element.Marker(++sequence, 0, 1, scopes.takeRaised(), changed));
    }
}
