package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Verdict;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.stream.Stamp;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.log.resume.Gap;
import io.penstock.sources.state.LogState;
import io.penstock.sources.state.StoredLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Numbers and stamps the log's elements on the task's thread, and keeps the tables' generations. So it knows all that a checkpoint must hold. */
public final class LogEmitter {
    /** Markers also go inside a large transaction, so that the sequencer need not hold all of it. */
    private static final int MARKER_INTERVAL = 4096;

    private final StoredLog restored;
    private final LogMeters meters;
    private final Map<Long, Integer> generations;
    private final Map<Long, Integer> raisedSinceMarker = new HashMap<>();
    private List<Stamper> stampers = List.of();
    private Consumer<Element> out = element -> {};
    private @Nullable LogState state;
    private String sentNotes;
    private long sequence;
    // These are the scopes that a departure in the present batch must ask. The list is null until one comes.
    private @Nullable List<Integer> unsettled;
    // This is null unless the present transaction reshapes a table.
    private @Nullable OlderRows older;

    public LogEmitter(StoredLog restored, LogMeters meters) {
        this.restored = restored;
        this.meters = meters;
        this.generations = new HashMap<>(restored.generations());
        this.sentNotes = restored.start().notes();
    }

    /** Returns the state as of the last element, or null until the log is open. */
    public @Nullable LogState state() {
        return state;
    }

    public StoredLog stored() {
        return state == null ? restored : state.stored(generations);
    }

    public void emit(LogDelivery delivery, Consumer<Element> output) {
        out = output;
        delivery.emission.accept(this);
        state = delivery.after;
        mark(Map.of());
    }

    /** Emits the first delivery. */
    void open(LogState opened, List<Stamper> scopes, List<ScopeStart> starts, @Nullable Gap gap) {
        stampers = scopes;
        sentNotes = opened.notes();
        Map<Integer, Scope> all = new TreeMap<>();
        opened.scopes().all().forEach(plans -> all.put(all.size(), plans));
        restored.scopes().forEach((key, earlier) -> {
            int index = opened.scopes().ids().indexOf(ScopeId.of(key));
            freeDeparted(
                    ScopeId.of(key),
                    earlier.definition(),
                    index < 0 ? new Scope(key, List.of()) : opened.scopes().get(index));
        });
        // The scope function must know the plans before it hears of any key.
        mark(all);
        for (Element next = gap == null ? null : gap.elements().poll();
                next != null;
                next = requireNonNull(gap).elements().poll()) {
            readKeys(next, opened.scopes());
        }
        for (int scope = 0; scope < starts.size(); scope++) {
            out.accept(new Element.Resume(++sequence, scope, starts.get(scope)));
        }
    }

    void tellOfStructure(Blueprint blueprint) {
        out.accept(new Element.Structure(++sequence, blueprint));
    }

    void tellOfRepair(int scope) {
        out.accept(new Element.Linking(scope, Element.Linking.Step.REPAIRED, 0));
    }

    void restart(int scope, ScopeStart start) {
        out.accept(new Element.Resume(++sequence, scope, start));
        mark(Map.of(scope, start.plans()));
    }

    /** Tells of the scopes whose plans or horizons are others in that state. */
    void announce(LogState next) {
        LogState before = requireNonNull(state);
        for (int scope = 0; scope < next.scopes().size(); scope++) {
            String horizon = requireNonNull(next.state(scope).horizon());
            if (!horizon.equals(before.state(scope).horizon())) {
                out.accept(new Element.Horizon(++sequence, scope, horizon, 0));
            }
            if (!next.scopes().get(scope).equals(before.scopes().get(scope))) {
                freeDeparted(
                        next.scopes().id(scope),
                        before.state(scope).definition(),
                        next.scopes().get(scope));
            }
        }
        announce(before.scopes(), next.scopes());
    }

    /** The awaited tables of these scopes are being copied in that state. */
    void startCopies(LogState next, Map<Integer, Blueprint> blueprints) {
        Map<Integer, Scope> changed = new TreeMap<>();
        blueprints.forEach((scope, blueprint) -> {
            Scope plans = next.scopes().get(scope);
            List<TablePlan> tables = requireNonNull(state).scopes().get(scope).awaited().stream()
                    .map(awaited -> plans.table(awaited.plan().id()))
                    .toList();
            tables.forEach(table -> raise(next.scopes().id(scope), table.id()));
            out.accept(new Element.CopyStart(
                    ++sequence, scope, plans, tables, blueprint, next.position().text(), next.notes()));
            changed.put(scope, plans);
        });
        mark(changed);
    }

    /** The rows come by scope, and the state has the number of each one's chunk. */
    void chunk(LogState next, Map<Integer, List<Element.Copied>> rows, String horizon) {
        rows.forEach((scope, own) -> {
            for (Element.Copied row : own) {
                out.accept(new Element.Copied(
                        ++sequence,
                        scope,
                        row.key(),
                        generation(next.scopes().id(scope), row.key().table()),
                        row.row(),
                        false,
                        false));
                meters.copied(row.key().table());
            }
            out.accept(new Element.ChunkEnd(++sequence, scope, next.state(scope).chunks(), horizon));
        });
    }

    void batch(LogBatch batch) {
        LogState before = requireNonNull(state);
        int left = batch.spans().size();
        unsettled = null;
        for (LogBatch.Span span : batch.spans()) {
            older = null;
            if (!span.reshapings().isEmpty()) {
                LogState reshaped = before;
                for (LogBatch.Reshaping reshaping : span.reshapings()) {
                    reshaped = reshaped.reshaped(reshaping.change());
                }
                announce(before.scopes(), reshaped.scopes());
                older = new OlderRows(before.scopes(), span.reshapings(), reshaped.scopes());
                before = reshaped;
            }
            out.accept(new Element.Begin(++sequence, span.transaction()));
            for (long count = 1; count <= span.elements(); count++) {
                if (older != null) {
                    older.reach(count - 1);
                }
                emit(requireNonNull(batch.elements().poll()), span, before);
                if (count % MARKER_INTERVAL == 0) {
                    mark(Map.of());
                }
            }
            String notes = --left == 0 && !sentNotes.equals(batch.notes()) ? batch.notes() : span.notes();
            out.accept(new Element.Commit(++sequence, notes));
            sentNotes = Objects.requireNonNullElse(notes, sentNotes);
            meters.emitted(span.transaction());
        }
    }

    private void announce(Scopes before, Scopes after) {
        Map<Integer, Scope> changed = new TreeMap<>();
        for (int scope = 0; scope < after.size(); scope++) {
            if (!after.get(scope).equals(before.get(scope))) {
                changed.put(scope, after.get(scope));
                out.accept(new Element.Schema(++sequence, scope, after.get(scope)));
            }
        }
        mark(changed);
    }

    private void emit(Element element, LogBatch.Span span, LogState before) {
        Scopes scopes = before.scopes();
        if (element instanceof Element.Departure departure) {
            depart(departure, span.transaction(), scopes, before);
            return;
        }
        int scope = element.scope();
        Stamper stamper = stampers.get(scope).at(span.transaction(), before.state(scope));
        if (stamper.isSeeded()) {
            return;
        }
        switch (element.kind()) {
            case CHANGE -> out.accept(stamped((Change) element, before, stamper));
            case LINKED_CHANGE -> {
                Element.LinkedChange change = (Element.LinkedChange) element;
                Row row = inShape(change);
                out.accept(new Element.LinkedChange(
                        ++sequence, scope, change.key(), change.effect(), row, change.facts()));
            }
            case TRUNCATE -> {
                long table = ((Element.Truncate) element).table();
                raise(scopes.id(scope), table);
                out.accept(new Element.Truncate(++sequence, scope, table));
                // The marker comes at once, since the deletes of a changelog's sweep belong here.
                mark(Map.of());
            }
            case HORIZON ->
                out.accept(new Element.Horizon(++sequence, scope, ((Element.Horizon) element).position(), 0));
            case DEPARTURE,
                    ARCHIVED_KEY,
                    COPIED,
                    BEGIN,
                    COMMIT,
                    SCHEMA,
                    STRUCTURE,
                    COPY_START,
                    CHUNK_END,
                    RESUME,
                    MARKER,
                    WRITE,
                    ADVANCE,
                    NOTE,
                    LINKING -> throw element.misplaced();
        }
    }

    private Change stamped(Change change, LogState before, Stamper stamper) {
        int scope = change.scope();
        Scope plans = before.scopes().get(scope);
        TablePlan table = plans.table(change.key().table());
        Stamp stamp =
                stamper.stamp(change, plans, table, generation(before.scopes().id(scope), table.id()));
        Row row = inShape(change);
        // A copy that is ahead of the log lacks a new column, whose value may have come while the row was outside the
        // filter.
        boolean readsBack = stamp.behindCopy()
                && before.state(scope).gainedColumn()
                && table.filter() != null
                && row != null
                && row.isPartial();
        return new Change(
                ++sequence,
                scope,
                change.key(),
                readsBack ? Verdict.UNKNOWN : change.verdict(),
                readsBack ? null : row,
                change.newKey(),
                change.before(),
                stamp);
    }

    private @Nullable Row inShape(Element.Keyed change) {
        return older == null
                ? change.row()
                : older.inShape(change.scope(), change.key().table(), change.row());
    }

    private void depart(Element.Departure departure, Transaction transaction, Scopes scopes, LogState before) {
        List<Integer> except = new ArrayList<>(departure.except());
        List<Integer> unsure = new ArrayList<>(0);
        boolean replayed = false;
        if (unsettled == null) {
            unsettled = IntStream.range(0, scopes.size())
                    .filter(scope ->
                            !stampers.get(scope).isSettledAt(before.position(), before.state(scope), scopes.get(scope)))
                    .boxed()
                    .toList();
        }
        for (int scope : unsettled) {
            Stamper stamper = stampers.get(scope).at(transaction, before.state(scope));
            Scope plans = scopes.get(scope);
            replayed |= stamper.isReplayed();
            if (stamper.isSeeded()) {
                except.add(scope);
            } else if (plans.has(departure.key().table())
                    && !plans.table(departure.key().table()).copyOnly()
                    && stamper.mayHoldUnknown(plans, departure.key())
                    && !except.contains(scope)) {
                unsure.add(scope);
            }
        }
        out.accept(new Element.Departure(++sequence, departure.key(), except, unsure, replayed));
    }

    private void readKeys(Element element, Scopes scopes) {
        ScopeId id = scopes.id(element.scope());
        if (element instanceof Element.Truncate truncate) {
            raise(id, truncate.table());
        } else if (element instanceof Element.ArchivedKey archived
                && scopes.get(archived.scope()).has(archived.key().table())) {
            out.accept(new Element.ArchivedKey(
                    archived.scope(),
                    archived.key(),
                    generation(id, archived.key().table()),
                    archived.held()));
        }
    }

    /** Raising their generations has the keyed state of the tables swept that a scope has lost. */
    private void freeDeparted(ScopeId id, ScopeDefinition had, Scope plans) {
        Scope wanted = plans.wanted();
        had.storedNames().values().stream()
                .map(TableName::id)
                .filter(table -> !wanted.has(table))
                .forEach(table -> raise(id, table));
    }

    private int generation(ScopeId scope, long table) {
        return generations.getOrDefault(scope.tableKey(table), 0);
    }

    private void raise(ScopeId scope, long table) {
        raisedSinceMarker.put(scope.tableKey(table), generations.merge(scope.tableKey(table), 1, Integer::sum));
    }

    private void mark(Map<Integer, Scope> changed) {
        out.accept(new Element.Marker(++sequence, 0, 1, Map.copyOf(raisedSinceMarker), changed));
        raisedSinceMarker.clear();
    }
}
