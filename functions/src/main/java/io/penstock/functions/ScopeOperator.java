package io.penstock.functions;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.functions.scope.PagedStore;
import io.penstock.functions.scope.ScopeFunction;
import io.penstock.functions.sequencer.Lanes;
import io.penstock.model.codec.Binary;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.stream.Move;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.model.time.WaitMeter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the {@link ScopeFunction}. It is an operator because a KeyedProcessFunction cannot walk its keys, as a sweep must. */
final class ScopeOperator extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<Element, Element>, ScopeFunction.Context {
    private static final long serialVersionUID = 1;

    private final Scopes scopes;
    private final ScopeFunction.Reader reader;
    private final RowLookup.Factory lookups;
    private final StateUpgrade upgrade;

    private transient ListState<byte[]> unswept;
    private transient PagedStore store;
    private transient ScopeFunction function;
    private transient Map<Move, Counter> moves;
    private transient Counter readBacks;
    private transient WaitMeter readBackWaits;

    ScopeOperator(Scopes scopes, ScopeFunction.Reader reader, RowLookup.Factory lookups, StateUpgrade upgrade) {
        this.scopes = scopes;
        this.reader = reader;
        this.lookups = lookups;
        this.upgrade = upgrade;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        unswept = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("unswept-v1", BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        unswept.update(List.of(Binary.toBytes(function.checkpoint(), ElementCodec::writeGenerations)));
        store.flush();
    }

    @Override
    public void open() throws Exception {
        super.open();
        StateFolders.makePrivate(getContainingTask().getEnvironment());
        store = new PagedStore(
                new FlinkKeyedStore(getKeyedStateBackend(), "holder-pages-v1"),
                Lanes::groupOfHash,
                HeapShare.KEY_PAGES.bytes() / getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks());
        upgrade.run(getKeyedStateBackend(), store);
        function = new ScopeFunction(scopes, reader, this, new ThreadScheduler());
        for (byte[] bytes : unswept.get()) {
            function.restore(Binary.fromBytes(bytes, ElementCodec::readGenerations));
        }
        MetricGroup group = getMetricGroup().addGroup("penstock");
        moves = new EnumMap<>(Map.of(
                Move.IN,
                group.counter("movesIn"),
                Move.STAYS,
                group.counter("movesStay"),
                Move.OUT,
                group.counter("movesOut"),
                Move.NONE,
                group.counter("movesNone")));
        readBacks = group.counter("readBacks");
        readBackWaits =
                WaitMeter.of(WaitMeter.Party.READ_BACK, (name, value) -> group.gauge(name, (Gauge<Long>) value::get));
    }

    /** The store sets the keys that it needs. */
    @Override
    public boolean hasKeyContext1() {
        return false;
    }

    @Override
    public void processElement(StreamRecord<Element> record) {
        try {
            if (record.getValue() instanceof Marker marker) {
                Lanes.requireAsMarked(marker, getRuntimeContext());
            }
            function.accept(record.getValue());
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
    }

    @Override
    public KeyedStore store() {
        return store;
    }

    @Override
    public int lane() {
        return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    }

    @Override
    public RowLookup openLookup() {
        return readBackWaits.opening(RowLookup.class, lookups::open);
    }

    @Override
    public void emit(Element element) {
        output.collect(new StreamRecord<>(element));
    }

    @Override
    public void count(Move move) {
        requireNonNull(moves.get(move)).inc();
    }

    @Override
    public void countReadBack() {
        readBacks.inc();
    }

    @Override
    public void close() throws Exception {
        if (function != null) {
            function.close();
        }
        super.close();
    }
}
