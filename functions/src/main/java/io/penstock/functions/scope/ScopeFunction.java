package io.penstock.functions.scope;

import static java.util.Objects.requireNonNull;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.RowSize;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.model.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns one subtask's judged changes into writes, from what it knows of each key. Every other element passes through. */
public final class ScopeFunction implements AutoCloseable {
    private static final Duration SWEEP_SLICE = Duration.ofMillis(20);
    private static final Duration SWEEP_SLICE_AT_CHECKPOINT = Duration.ofMillis(400);
    /** A sweep reads every key, so it gets at most one part in this many of the time. */
    private static final int SWEEP_SHARE = 10;

    /** Who reads the writes. */
    public enum Reader {
        SINKS,
        /** A changelog knows only whole rows and deletes by key, so there every table has state, and a TRUNCATE is swept into deletes. */
        CHANGELOG
    }

    /** What the function needs of the operator around it. */
    public interface Context {
        KeyedStore store();

        /** The index of the keyed subtask. */
        int lane();

        RowLookup openLookup();

        void emit(Element element);

        void count(Move move);

        void countReadBack();
    }

    private final List<Scope> plans;
    private final boolean changelog;
    private final Context context;
    private final Scheduler clock;
    private final HolderIndex index;
    private final Map<Long, Integer> unswept = new HashMap<>();
    private final ReadBacks readBacks;
    private @Nullable Sweep sweep;
    private Map<Long, Integer> sweeping = Map.of();
    private long nextSweepNanos;

    public ScopeFunction(Scopes scopes, Reader reader, Context context, Scheduler clock) {
        this.plans = new ArrayList<>(scopes.all());
        this.changelog = reader == Reader.CHANGELOG;
        this.context = context;
        this.clock = clock;
        this.index = new HolderIndex(context.store(), scopes.ids());
        this.readBacks = new ReadBacks(context::openLookup);
        this.nextSweepNanos = clock.nanos();
    }

    /** Does the work for a source that has no filters and whose changes need no read-back, such as a backup. It takes no state. */
    public static Element withoutFilters(Element element) {
        return element instanceof Change change
                ? requireNonNull(ScopeRules.apply(change, KeyStatus.HELD, () -> {
                            throw element.misplaced();
                        })
                        .write())
                : element;
    }

    /** From a change that needs a read-back on, elements wait for the next marker. One comes before every barrier. */
    public void accept(Element element) {
        if (!readBacks.isHolding()) {
            take(element, false);
            return;
        }
        readBacks.hold(element);
        if (element instanceof Element.Marker || readBacks.isFull()) {
            readBacks.release(this::needsReadBack, held -> take(held, true));
        }
    }

    private void take(Element element, boolean released) {
        switch (element.kind()) {
            case CHANGE -> apply((Change) element, released);
            case DEPARTURE -> depart((Element.Departure) element);
            case ARCHIVED_KEY -> {
                Element.ArchivedKey archived = (Element.ArchivedKey) element;
                // After an earlier crash, a read-back may have found one thing for the backup and another for the
                // target.
                hold(archived, archived.held() ? KeyStatus.UNSURE : KeyStatus.NOT_HELD, archived.generation());
            }
            case COPIED -> {
                Element.Copied copied = (Element.Copied) element;
                hold(copied, KeyStatus.HELD, copied.generation());
                context.emit(element);
            }
            case MARKER -> pass((Element.Marker) element);
            case BEGIN,
                    COMMIT,
                    TRUNCATE,
                    HORIZON,
                    SCHEMA,
                    STRUCTURE,
                    COPY_START,
                    CHUNK_END,
                    RESUME,
                    LINKED_CHANGE,
                    LINKING -> context.emit(element);
            case WRITE, ADVANCE, NOTE -> throw element.misplaced();
        }
    }

    /** Goes on with a sweep that a checkpoint has left unfinished. */
    public void restore(Map<Long, Integer> generations) {
        generations.forEach((table, generation) -> unswept.merge(table, generation, Math::max));
    }

    /** Sweeps a longer slice, since a quiet log gives few chances. Returns the generations that are still to be swept, for {@link #restore}. */
    public Map<Long, Integer> checkpoint() {
        if (readBacks.isHolding()) {
            throw new IllegalStateException("Changes are waiting for read-backs at a barrier");
        }
        sweepFor(SWEEP_SLICE_AT_CHECKPOINT);
        Map<Long, Integer> left = new HashMap<>(sweeping);
        left.putAll(unswept);
        return left;
    }

    @Override
    public void close() {
        readBacks.close();
        if (sweep != null) {
            sweep.close();
        }
    }

    private void hold(Element.Keyed row, KeyStatus status, int generation) {
        if (hasState(plans.get(row.scope()).table(row.key().table()))) {
            index.set(
                    row.key(), row.scope(), status, generation, row instanceof Element.Copied copied && copied.alone());
        }
    }

    private void pass(Element.Marker marker) {
        marker.plans().forEach(plans::set);
        if (!changelog) {
            unswept.putAll(marker.raisedGenerations());
            if (clock.hasPassed(nextSweepNanos)) {
                sweepFor(SWEEP_SLICE);
            }
        } else if (!marker.raisedGenerations().isEmpty()) {
            index.sweep(marker.raisedGenerations(), key -> emit(Sweep.delete(key, marker)))
                    .finish();
        }
        if (!marker.plans().isEmpty()) {
            // The lookup keeps what it has worked out for each plan.
            readBacks.close();
        } else {
            readBacks.tidy();
        }
        context.emit(marker);
    }

    /** Sinks empty a table themselves, so nothing is wrong while its keys wait, and the log need not. */
    private void sweepFor(Duration slice) {
        long startNanos = clock.nanos();
        while ((sweep != null || !unswept.isEmpty()) && !clock.hasPassed(startNanos + slice.toNanos())) {
            if (sweep == null) {
                sweeping = Map.copyOf(unswept);
                unswept.clear();
                sweep = index.sweep(sweeping, key -> {});
            }
            if (!sweep.visitSome()) {
                sweep.close();
                sweep = null;
                sweeping = Map.of();
            }
        }
        nextSweepNanos = startNanos + (clock.nanos() - startNanos) * SWEEP_SHARE;
    }

    /** State of an older generation that has yet to be swept costs a delete that finds nothing. */
    private void depart(Element.Departure departure) {
        RowKey key = departure.key();
        List<Integer> holders = index.holders(key);
        for (int scope : holders) {
            if (departure.except().contains(scope)) {
                continue;
            }
            KeyStatus before = index.get(key, scope, 0);
            if (!departure.replayed() || !before.isUnsure()) {
                index.set(key, scope, KeyStatus.NOT_HELD, 0);
            }
            if (plans.get(scope).has(key.table())) {
                emit(new Write(
                        departure.sequence(),
                        scope,
                        key,
                        before == KeyStatus.UNSURE_IN_TARGET ? Move.NONE : Move.OUT,
                        null,
                        null));
            }
        }
        for (int scope : departure.unsure()) {
            if (!holders.contains(scope)) {
                emit(new Write(departure.sequence(), scope, key, Move.NONE, null, null));
            }
        }
    }

    private void apply(Change change, boolean released) {
        TablePlan table = tableOf(change);
        KeyStatus implied = impliedBy(table, change);
        KeyStatus before = statusBefore(table, change, implied);
        ScopeRules.Outcome outcome =
                decide(table, change, before, released ? () -> readBack(table, change) : ScopeFunction::notRead);
        if (!released && outcome.wasReadBack()) {
            readBacks.hold(change);
            return;
        }
        if (hasState(table)
                && (outcome.status() != before || (implied != null && ScopeRules.mayHaveOtherState(change)))) {
            index.set(
                    change.key(),
                    change.scope(),
                    outcome.status(),
                    change.stamp().generation());
        }
        Write write = outcome.write();
        context.count(write == null ? Move.NONE : write.move());
        if (write != null) {
            // A changelog's emitter knows whether an undone run can have found the row.
            context.emit(
                    outcome.horizonOnly() && !changelog
                            ? new Element.Horizon(
                                    write.sequence(), write.scope(), requireNonNull(write.horizon()), context.lane())
                            : write);
        }
    }

    private boolean needsReadBack(Change change) {
        TablePlan table = tableOf(change);
        return decide(table, change, statusBefore(table, change, impliedBy(table, change)), ScopeFunction::notRead)
                .wasReadBack();
    }

    private TablePlan tableOf(Change change) {
        return plans.get(change.scope()).table(change.key().table());
    }

    private @Nullable KeyStatus impliedBy(TablePlan table, Change change) {
        return changelog || table.tracking() == Tracking.NAMED_KEY ? null : ScopeRules.impliedBy(change);
    }

    private KeyStatus statusBefore(TablePlan table, Change change, @Nullable KeyStatus implied) {
        if (!hasState(table)) {
            return change.stamp().copying() ? KeyStatus.UNSURE : KeyStatus.HELD;
        }
        return implied != null
                ? implied
                : index.get(change.key(), change.scope(), change.stamp().generation());
    }

    private ScopeRules.Outcome decide(
            TablePlan table, Change change, KeyStatus before, Supplier<RowLookup.Result> readBack) {
        if (changelog) {
            return ScopeRules.applyWhole(change, before, readBack);
        }
        return table.tracking() == Tracking.NAMED_KEY
                ? NamedKeyRules.apply(table, change, before, readBack)
                : ScopeRules.apply(change, before, readBack);
    }

    private RowLookup.Result readBack(TablePlan table, Change change) {
        requireNonNull(change.stamp().transaction());
        context.countReadBack();
        RowLookup.Result result = readBacks.read(table, change);
        Optional.ofNullable(result.row()).ifPresent(row -> RowSize.requireFits(table, row));
        return result;
    }

    /** Stands in for a read-back, to learn whether the rules ask for one. */
    private static RowLookup.Result notRead() {
        return new RowLookup.Result(null, "");
    }

    private void emit(Write write) {
        context.count(write.move());
        context.emit(write);
    }

    /** Without a filter, a target holds every row that exists; but a named key is watched for a second row. */
    private boolean hasState(TablePlan table) {
        return changelog || (table.filter() != null && !table.copyOnly()) || table.tracking() == Tracking.NAMED_KEY;
    }
}
