package io.penstock.functions;

import static java.util.Objects.requireNonNull;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.RowLookup;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Copied;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * The scope function: turns judged changes into writes, from what it knows of each key. It is an operator because a
 * KeyedProcessFunction cannot walk its keys, as the sweep after a TRUNCATE must.
 */
final class ScopeOperator extends AbstractStreamOperator<Element> implements OneInputStreamOperator<Element, Element> {
    private static final long serialVersionUID = 1L;

    /** Who reads the writes. */
    enum Reader {
        SINKS,
        SINKS_OF_SEVERAL_SCOPES,
        /** It knows only whole rows and deletes by key, so there every table has state. */
        CHANGELOG
    }

    private final List<Scope> scopes;
    private final Reader reader;
    private final RowLookup.Factory lookups;
    private final boolean changelog;

    private transient Holdings holdings;
    private transient Map<Move, Counter> moves;
    private transient Counter readBacks;
    private transient WaitMeter readBackWaits;
    private transient @Nullable RowLookup lookup;

    ScopeOperator(List<Scope> scopes, RowLookup.Factory lookups, Reader reader) {
        this.reader = reader;
        this.changelog = reader == Reader.CHANGELOG;
        this.scopes = new ArrayList<>(scopes);
        this.lookups = lookups;
    }

    @Override
    public void open() throws Exception {
        super.open();
        StateFolders.makePrivate(getContainingTask().getEnvironment());
        holdings = reader == Reader.SINKS_OF_SEVERAL_SCOPES
                ? new SharedHoldings(getKeyedStateBackend(), scopes)
                : new SoleHoldings(getKeyedStateBackend());
        MetricGroup group = getMetricGroup().addGroup("penstock");
        moves = new EnumMap<>(Map.of(
                Move.IN, group.counter("movesIn"),
                Move.STAYS, group.counter("movesStay"),
                Move.OUT, group.counter("movesOut"),
                Move.NONE, group.counter("movesNone")));
        readBacks = group.counter("readBacks");
        readBackWaits =
                WaitMeter.of(WaitMeter.Party.READ_BACK, (name, value) -> group.gauge(name, (Gauge<Long>) value::get));
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        try {
            Element element = record.getValue();
            Element result = element instanceof Element.InScope wrapped ? process(wrapped) : process(0, element);
            if (result != null) {
                output.collect(record.replace(result));
            }
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
    }

    private @Nullable Element process(Element.InScope wrapped) throws IOException {
        Element result = process(wrapped.scope(), wrapped.element());
        return result == null ? null : new Element.InScope(wrapped.scope(), result);
    }

    private @Nullable Element process(int scope, Element element) throws IOException {
        if (element instanceof Change change) {
            return apply(scope, change);
        } else if (element instanceof Element.Departure departure) {
            depart(departure);
            return null;
        } else if (element instanceof Element.Recalled recalled) {
            // After an earlier crash, a read-back may have found one thing for the backup and another for the target.
            hold(scope, recalled.key(), recalled.held() ? Holding.UNSURE : Holding.NOT_HELD, recalled.generation());
            return null;
        } else if (element instanceof Copied copied) {
            hold(scope, copied.key(), Holding.HELD, copied.generation());
        } else if (element instanceof Element.Recopied recopied) {
            hold(scope, recopied.key(), Holding.HELD, recopied.generation());
        } else if (element instanceof Marker marker) {
            pass(marker);
        }
        return element;
    }

    private void hold(int scope, RowKey key, Holding holding, int generation) throws IOException {
        if (hasState(scopes.get(scope).table(key.table()))) {
            holdings.set(scope, holding, generation);
        }
    }

    private void pass(Marker marker) throws IOException {
        Lanes.requireAsMarked(marker, getRuntimeContext());
        marker.scopes().forEach(scopes::set);
        if (changelog) {
            holdings.sweepNow(marker.raisedGenerations(), key -> {
                requireNonNull(moves.get(Move.OUT)).inc();
                output.collect(new StreamRecord<>(Sweep.delete(key, marker)));
            });
        } else {
            holdings.sweep(marker.raisedGenerations());
        }
        if (lookup != null && !marker.scopes().isEmpty()) {
            // It keeps a query for each plan.
            lookup.close();
            lookup = null;
        } else if (lookup != null) {
            lookup.tidy();
        }
    }

    /** State of an older generation that has yet to be swept costs a delete that finds nothing. */
    private void depart(Element.Departure departure) throws IOException {
        for (int scope : holdings.holders()) {
            if (departure.except().contains(scope)) {
                continue;
            }
            Holding before = holdings.get(scope, 0);
            if (!departure.replayed() || !before.isUnsure()) {
                holdings.set(scope, Holding.NOT_HELD, 0);
            }
            if (scopes.get(scope).has(departure.key().table())) {
                Move move = before == Holding.UNSURE_IN_TARGET ? Move.NONE : Move.OUT;
                requireNonNull(moves.get(move)).inc();
                output.collect(new StreamRecord<>(new Element.InScope(
                        scope, new Write(departure.sequence(), departure.key(), move, null, null))));
            }
        }
    }

    private @Nullable Element apply(int scope, Change change) throws IOException {
        TablePlan table = scopes.get(scope).table(change.key().table());
        int generation = change.stamp().generation();
        boolean stateful = hasState(table);
        boolean named = table.tracking() == Tracking.NAMED_KEY;
        Holding implied = changelog || named ? null : ScopeRules.impliedBy(change);
        Holding before = !stateful ? Holding.HELD : implied != null ? implied : holdings.get(scope, generation);

        Supplier<RowLookup.Result> readBack = () -> readBack(table, change);
        ScopeRules.Outcome outcome = changelog
                ? ScopeRules.applyWhole(change, before, readBack)
                : named
                        ? NamedKeyRules.apply(table, change, before, readBack)
                        : ScopeRules.apply(change, before, readBack);
        if (stateful && (implied != null || outcome.holding() != before)) {
            holdings.set(scope, outcome.holding(), generation);
        }
        Write write = outcome.write();
        requireNonNull(moves.get(write == null ? Move.NONE : write.move())).inc();
        // A changelog's emitter knows whether an undone run can have found the row.
        return write != null && outcome.horizonOnly() && !changelog
                ? new Element.Horizon(
                        write.sequence(),
                        requireNonNull(write.horizon()),
                        getRuntimeContext().getTaskInfo().getIndexOfThisSubtask())
                : write;
    }

    /** Without a filter, a target holds every row that exists; but a named key is watched for a second row. */
    private boolean hasState(TablePlan table) {
        return changelog || (table.filter() != null && !table.copyOnly()) || table.tracking() == Tracking.NAMED_KEY;
    }

    private RowLookup.Result readBack(TablePlan table, Change change) {
        if (lookup == null) {
            lookup = readBackWaits.opening(RowLookup.class, lookups::open);
        }
        readBacks.inc();
        try {
            return lookup.read(
                    table, change.key(), requireNonNull(change.stamp().transaction()));
        } catch (PenstockException e) {
            // The read is ahead of the log. After a restart the source meets that DDL itself, and knows what to do.
            throw e.outdated() == null
                    ? e
                    : new PenstockException(
                            ErrorCode.UNREACHABLE,
                            "Cannot read a row of %s back: the table has just been altered. Run again."
                                    .formatted(table.name()),
                            e);
        }
    }

    @Override
    public void close() throws Exception {
        if (lookup != null) {
            lookup.close();
        }
        super.close();
    }
}
