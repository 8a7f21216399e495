package io.penstock.functions;

import static java.util.Objects.requireNonNull;

import io.penstock.model.PenstockException;
import io.penstock.model.RowLookup;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Copied;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import java.io.IOException;
import java.util.EnumMap;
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

    private Scope scope;
    private final RowLookup.Factory lookups;
    private final boolean changelog;

    private transient Holdings holdings;
    private transient Map<Move, Counter> moves;
    private transient Counter readBacks;
    private transient WaitMeter readBackWaits;
    private transient @Nullable RowLookup lookup;

    /** A changelog's reader knows only whole rows and deletes by key, so there every table has state. */
    ScopeOperator(Scope scope, RowLookup.Factory lookups, boolean changelog) {
        this.changelog = changelog;
        this.scope = scope;
        this.lookups = lookups;
    }

    @Override
    public void open() throws Exception {
        super.open();
        holdings = new Holdings(getKeyedStateBackend());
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
            Element result = process(record.getValue());
            if (result != null) {
                output.collect(record.replace(result));
            }
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
    }

    private @Nullable Element process(Element element) throws IOException {
        if (element instanceof Change change) {
            return apply(change);
        } else if (element instanceof Element.Recalled recalled) {
            // After an earlier crash, a read-back may have found one thing for the backup and another for the target.
            if (hasState(scope.table(recalled.key().table()))) {
                holdings.set(recalled.held() ? Holding.UNSURE : Holding.NOT_HELD, recalled.generation());
            }
            return null;
        }
        if (element instanceof Copied copied
                && hasState(scope.table(copied.key().table()))) {
            holdings.set(Holding.HELD, copied.generation());
        } else if (element instanceof Marker marker) {
            Lanes.requireAsMarked(marker, getRuntimeContext());
            scope = marker.shapes().isEmpty() ? scope : scope.reshaped(marker.shapes());
            if (changelog) {
                holdings.sweepNow(marker.raisedGenerations(), key -> {
                    requireNonNull(moves.get(Move.OUT)).inc();
                    output.collect(new StreamRecord<>(Sweep.delete(key, marker)));
                });
            } else {
                holdings.sweep(marker.raisedGenerations());
            }
            if (lookup != null) {
                lookup.tidy();
            }
        }
        return element;
    }

    private @Nullable Write apply(Change change) throws IOException {
        TablePlan table = scope.table(change.key().table());
        int generation = change.stamp().generation();
        boolean stateful = hasState(table);
        boolean named = table.tracking() == Tracking.NAMED_KEY;
        Holding before = !stateful
                ? Holding.HELD
                : !changelog && !named && ScopeRules.ignoresHolding(change)
                        ? Holding.NOT_HELD
                        : holdings.get(generation);

        Supplier<RowLookup.Result> readBack = () -> readBack(table, change);
        ScopeRules.Outcome outcome = changelog
                ? ScopeRules.applyWhole(change, before, readBack)
                : named
                        ? NamedKeyRules.apply(table, change, before, readBack)
                        : ScopeRules.apply(change, before, readBack);
        if (stateful && outcome.holding() != before) {
            holdings.set(outcome.holding(), generation);
        }
        Write write = outcome.write();
        requireNonNull(moves.get(write == null ? Move.NONE : write.move())).inc();
        return write;
    }

    /** Without a filter, a target holds every row that exists; but a named key is watched for a second row. */
    private boolean hasState(TablePlan table) {
        return changelog || table.filter() != null || table.tracking() == Tracking.NAMED_KEY;
    }

    private RowLookup.Result readBack(TablePlan table, Change change) {
        if (lookup == null) {
            lookup = readBackWaits.opening(RowLookup.class, lookups::open);
        }
        readBacks.inc();
        return lookup.read(table, change.key(), requireNonNull(change.stamp().transaction()));
    }

    @Override
    public void close() throws Exception {
        if (lookup != null) {
            lookup.close();
        }
        super.close();
    }
}
