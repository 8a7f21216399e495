package io.penstock.functions;

import static java.util.Objects.requireNonNull;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.RowLookup;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Copied;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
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

    private transient Holdings holdings;
    private transient Map<Move, Counter> moves;
    private transient Counter readBacks;
    private transient @Nullable RowLookup lookup;

    ScopeOperator(Scope scope, RowLookup.Factory lookups) {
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
            if (scope.table(recalled.key().table()).filter() != null) {
                holdings.set(recalled.held() ? Holding.UNSURE : Holding.NOT_HELD, recalled.generation());
            }
            return null;
        }
        if (element instanceof Copied copied
                && scope.table(copied.key().table()).filter() != null) {
            holdings.set(Holding.HELD, copied.generation());
        } else if (element instanceof Marker marker) {
            if (marker.lanes() != getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks()) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot run: the source and the scope function differ in parallelism. Set it with parallelism.default alone.");
            }
            scope = marker.shapes().isEmpty() ? scope : scope.reshaped(marker.shapes());
            holdings.sweep(marker.raisedGenerations());
            if (lookup != null) {
                lookup.tidy();
            }
        }
        return element;
    }

    private @Nullable Write apply(Change change) throws IOException {
        TablePlan table = scope.table(change.key().table());
        int generation = change.stamp().generation();
        // Without a filter, the target holds every row that exists.
        boolean stateful = table.filter() != null;
        Holding before = !stateful
                ? Holding.HELD
                : ScopeRules.ignoresHolding(change) ? Holding.NOT_HELD : holdings.get(generation);

        ScopeRules.Outcome outcome = ScopeRules.apply(change, before, () -> readBack(table, change));
        if (stateful && outcome.holding() != before) {
            holdings.set(outcome.holding(), generation);
        }
        Write write = outcome.write();
        requireNonNull(moves.get(write == null ? Move.NONE : write.move())).inc();
        return write;
    }

    private RowLookup.Result readBack(TablePlan table, Change change) {
        if (lookup == null) {
            lookup = lookups.open();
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
