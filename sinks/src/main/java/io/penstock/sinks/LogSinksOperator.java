package io.penstock.sinks;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.control.ScopeStatuses;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.dispatch.LogDispatcher;
import io.penstock.sinks.dispatch.ScopeCheckpoint;
import io.penstock.sinks.dispatch.SinkConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the {@link LogDispatcher}, in one subtask. Its sinks commit as they go, not at checkpoints; a checkpoint only waits for them. */
final class LogSinksOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Element, Void>, LogDispatcher.Control {
    private static final long serialVersionUID = 1;

    private final SinkConfig sinks;
    private final transient OperatorEventGateway coordinator;

    private transient ListState<byte[]> state;
    private transient SinkContext context;
    private transient LogDispatcher dispatcher;

    /** An operator that has a coordinator must come from a factory. */
    static final class Factory extends AbstractStreamOperatorFactory<Void>
            implements OneInputStreamOperatorFactory<Element, Void>, CoordinatedOperatorFactory<Void> {
        private static final long serialVersionUID = 1;

        private final SinkConfig sinks;

        Factory(SinkConfig sinks) {
            this.sinks = sinks;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature is Flink's.
        public <T extends StreamOperator<Void>> T createStreamOperator(StreamOperatorParameters<Void> parameters) {
            return (T) new LogSinksOperator(parameters, sinks);
        }

        @Override
        public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
            return new SinksCoordinator.Provider(id);
        }

        @Override
        public Class<LogSinksOperator> getStreamOperatorClass(ClassLoader loader) {
            return LogSinksOperator.class;
        }
    }

    private LogSinksOperator(StreamOperatorParameters<Void> parameters, SinkConfig sinks) {
        super(parameters);
        OperatorID id = parameters.getStreamConfig().getOperatorID();
        this.sinks = sinks;
        this.coordinator = parameters.getOperatorEventDispatcher().getOperatorEventGateway(id);
        parameters
                .getOperatorEventDispatcher()
                .registerEventHandler(id, event -> dispatcher.obey(((SinksCoordinator.Order) event).command()));
    }

    @Override
    public void initializeState(StateInitializationContext restored) throws Exception {
        super.initializeState(restored);
        state = restored.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("scopes", BytePrimitiveArraySerializer.INSTANCE));
        context = Sinks.contextOf(this, sinks, null);
        List<ScopeCheckpoint> scopes = new ArrayList<>();
        for (byte[] bytes : state.get()) {
            Sinks.guard(() -> scopes.add(ScopeCheckpoint.fromBytes(bytes)));
        }
        dispatcher = new LogDispatcher(sinks, context, restored.isRestored() ? scopes : null, this);
    }

    @Override
    public void open() throws Exception {
        super.open();
        Map<String, Long> gauges = new HashMap<>();
        sinks.scopes()
                .forEach(scope -> scope.destinations().forEach(destination -> gauges.putAll(destination.gauges())));
        MetricGroup group = getMetricGroup().addGroup("penstock");
        gauges.forEach((name, resting) ->
                group.gauge(name, (Gauge<Long>) () -> dispatcher.gauge(name).orElse(resting)));
        tick();
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        Sinks.guard(() -> dispatcher.accept(record.getValue()));
    }

    /** Only this form of the call tells a savepoint from a checkpoint. */
    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory factory)
            throws Exception {
        String savepoint = options.getCheckpointType().isSavepoint()
                ? AbstractFsCheckpointStorageAccess.decodePathFromReference(options.getTargetLocation())
                        .toString()
                : null;
        List<byte[]> stored = new ArrayList<>();
        Sinks.guard(() -> {
            for (ScopeCheckpoint scope : dispatcher.checkpoint(checkpointId, savepoint)) {
                stored.add(scope.toBytes());
            }
        });
        state.update(stored);
        return super.snapshotState(checkpointId, timestamp, options, factory);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        dispatcher.checkpointed(checkpointId);
    }

    @Override
    public void signal(int scope, ScopeSignal.Kind kind) {
        coordinator.sendEventToCoordinator(new SinksCoordinator.Signal(scope, kind));
    }

    @Override
    public void report(List<ScopeStatus> statuses) {
        coordinator.sendEventToCoordinator(new SinksCoordinator.Report(new ScopeStatuses(statuses)));
    }

    @Override
    public void close() throws Exception {
        if (dispatcher != null) {
            context.scheduler().close();
            dispatcher.close();
        }
        super.close();
    }

    private void tick() {
        dispatcher.tick();
        Sinks.afterTick(getProcessingTimeService(), this::tick);
    }
}
