package io.penstock.sinks;

import io.penstock.model.Binary;
import io.penstock.model.PenstockException;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** The targets and backups of several scopes. One subtask writes them all, so they advance and stop together. */
public final class ScopesOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Element, Void> {
    private static final long serialVersionUID = 1L;
    private static final long TICK_MILLIS = 5;

    /** For all of the sinks together, each of which would hold as much alone. */
    private static final long MAX_HEAP_BYTES = 32L << 20;

    private final List<ScopeSink.Factory> factories;

    // The name carries the format's version: a sink's name as text, and then its own state.
    private transient ListState<byte[]> state;
    private transient Map<String, byte[]> restored;
    private transient Map<WaitMeter.Party, WaitMeter> waits;
    private transient Map<String, ScopeSink> sinks;
    private transient List<List<ScopeSink>> byScope;
    private transient long heapBytes;
    private transient boolean ticking;

    private ScopesOperator(List<ScopeSink.Factory> factories) {
        this.factories = List.copyOf(factories);
    }

    /** Ends the stream. The factories come in the order of their scopes. */
    public static void attach(DataStream<Element> writes, List<ScopeSink.Factory> factories) {
        writes.transform("Scopes", Types.VOID, new ScopesOperator(factories))
                .setParallelism(1)
                .uid("penstock-scopes");
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("sinks-v1", BytePrimitiveArraySerializer.INSTANCE));
        restored = new HashMap<>();
        for (byte[] bytes : state.get()) {
            Map.Entry<String, byte[]> sink =
                    Binary.fromBytes(bytes, in -> Map.entry(Binary.readText(in), Binary.readBytes(in)));
            restored.put(sink.getKey(), sink.getValue());
        }
        waits = new EnumMap<>(WaitMeter.Party.class);
        sinks = new LinkedHashMap<>();
        byScope = new ArrayList<>();
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        try {
            if (!(record.getValue() instanceof Element.InScope wrapped)) {
                for (ScopeSink sink : sinks.values()) {
                    sink.accept(record.getValue());
                }
            } else if (wrapped.element() instanceof Element.Resume resume) {
                byScope.add(open(wrapped.scope(), resume));
            } else {
                deliver(wrapped.element(), byScope.get(wrapped.scope()));
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }

    /** Only this form of the call tells a savepoint from a checkpoint. */
    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory factory)
            throws Exception {
        // Until the log is open, the source's state too is as it was restored.
        Map<String, byte[]> states = new LinkedHashMap<>(sinks.isEmpty() ? restored : Map.of());
        try {
            for (Map.Entry<String, ScopeSink> sink : sinks.entrySet()) {
                states.put(sink.getKey(), sink.getValue().checkpoint(Snapshots.savepointIn(options)));
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
        heapBytes = 0;
        state.clear();
        for (Map.Entry<String, byte[]> sink : states.entrySet()) {
            state.add(Binary.toBytes(sink, (entry, out) -> {
                Binary.writeText(entry.getKey(), out);
                Binary.writeBytes(entry.getValue(), out);
            }));
        }
        return super.snapshotState(checkpointId, timestamp, options, factory);
    }

    @Override
    public void close() throws Exception {
        if (sinks != null) {
            sinks.values().forEach(ScopeSink::close);
        }
        super.close();
    }

    private List<ScopeSink> open(int scope, Element.Resume resume) throws IOException {
        List<ScopeSink> opened = new ArrayList<>();
        for (ScopeSink.Factory factory : factories) {
            if (factory.scope() == scope) {
                ScopeSink sink = factory.open(
                        resume.afresh() ? null : restored.get(factory.name()),
                        resume,
                        waits.computeIfAbsent(factory.party(), party -> SinkWaits.of(party, getMetricGroup())));
                sinks.put(factory.name(), sink);
                opened.add(sink);
            }
        }
        return opened;
    }

    private void deliver(Element element, List<ScopeSink> own) {
        for (ScopeSink sink : own) {
            sink.accept(element);
        }
        if (element instanceof Element.Write write) {
            Row row = write.row();
            heapBytes += write.key().sizeBytes() + (row == null ? Long.BYTES : row.heapBytes());
        }
        if (heapBytes >= MAX_HEAP_BYTES) {
            sinks.values().forEach(ScopeSink::relieve);
            heapBytes = 0;
        }
        tickSoon();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the timer's callback throws.
    private void tickSoon() {
        if (!ticking) {
            ticking = true;
            getProcessingTimeService()
                    .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + TICK_MILLIS, time -> tick());
        }
    }

    private void tick() {
        try {
            ticking = false;
            sinks.values().forEach(ScopeSink::tick);
            if (sinks.values().stream().anyMatch(ScopeSink::holdsChanges)) {
                tickSoon();
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }
}
