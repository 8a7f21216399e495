package io.penstock.sinks;

import io.penstock.model.stream.Element;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.dispatch.CopyCheckpoint;
import io.penstock.sinks.dispatch.CopyDispatcher;
import io.penstock.sinks.dispatch.SinkConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the {@link CopyDispatcher}, in every subtask. */
final class CopySinksOperator extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<Element, Element> {
    private static final long serialVersionUID = 1;
    /** This counts in units of the stall limit. A scope that is given up here must be copied again. */
    private static final int PATIENCE = 30;

    private final SinkConfig sinks;

    private transient ListState<byte[]> state;
    private transient SinkContext context;
    private transient CopyDispatcher dispatcher;
    private transient boolean ticking;

    CopySinksOperator(SinkConfig sinks) {
        this.sinks = sinks;
    }

    @Override
    public void initializeState(StateInitializationContext restored) throws Exception {
        super.initializeState(restored);
        state = restored.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("copy", BytePrimitiveArraySerializer.INSTANCE));
        context = Sinks.contextOf(
                this, sinks, sinks.scopes().size() > 1 ? sinks.timings().stall().multipliedBy(PATIENCE) : null);
        List<CopyCheckpoint> subtasks = new ArrayList<>();
        for (byte[] bytes : state.get()) {
            Sinks.guard(() -> subtasks.add(CopyCheckpoint.fromBytes(bytes)));
        }
        dispatcher =
                new CopyDispatcher(sinks, context, subtasks, element -> output.collect(new StreamRecord<>(element)));
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        Sinks.guard(() -> dispatcher.accept(record.getValue()));
        keepTicking();
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        List<byte[]> stored = new ArrayList<>();
        Sinks.guard(() -> stored.add(dispatcher.checkpoint().toBytes()));
        state.update(stored);
    }

    @Override
    public void close() throws Exception {
        if (dispatcher != null) {
            context.scheduler().close();
            dispatcher.close();
        }
        super.close();
    }

    private void keepTicking() {
        if (!ticking && dispatcher.isCopying()) {
            ticking = true;
            Sinks.afterTick(getProcessingTimeService(), () -> {
                ticking = false;
                dispatcher.tick();
                keepTicking();
            });
        }
    }
}
