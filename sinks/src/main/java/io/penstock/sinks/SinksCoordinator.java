package io.penstock.sinks;

import io.penstock.model.stream.ScopeSignal;
import io.penstock.sinks.control.ScopeCommand;
import io.penstock.sinks.control.ScopeStatuses;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the {@link LogSinksOperator} and the rest: it takes the command line's commands to it, and its signals to the source's coordinator. It keeps
 * nothing across a restart. Flink calls it on one thread.
 */
final class SinksCoordinator implements OperatorCoordinator, CoordinationRequestHandler {
    private static final ScopeStatuses UNKNOWN = new ScopeStatuses(List.of());

    /** A command, on its way to the operator. */
    record Order(ScopeCommand command) implements OperatorEvent {}

    record Report(ScopeStatuses statuses) implements OperatorEvent {}

    record Signal(int scope, ScopeSignal.Kind kind) implements OperatorEvent, SourceEvent, ScopeSignal {}

    record Provider(OperatorID id) implements OperatorCoordinator.Provider {
        @Override
        public OperatorID getOperatorId() {
            return id;
        }

        @Override
        public OperatorCoordinator create(Context context) {
            return new SinksCoordinator(context);
        }
    }

    private final Context context;
    private ScopeStatuses statuses = UNKNOWN;
    private @Nullable SubtaskGateway operator;

    private SinksCoordinator(Context context) {
        this.context = context;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink restarts the job if an event is lost.
    public CompletableFuture<CoordinationResponse> handleCoordinationRequest(CoordinationRequest request) {
        ScopeCommand command = (ScopeCommand) request;
        if (operator != null && !statuses.equals(UNKNOWN) && command.kind() != ScopeCommand.Kind.LOOK) {
            operator.sendEvent(new Order(command));
        }
        return CompletableFuture.completedFuture(statuses);
    }

    @Override
    public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) throws Exception {
        if (event instanceof Report report) {
            statuses = report.statuses();
        } else if (context.getCoordinatorStore().get(ScopeSignal.LISTENER) instanceof OperatorCoordinator source) {
            source.handleEventFromOperator(0, 0, new SourceEventWrapper((Signal) event));
        }
    }

    @Override
    public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {
        operator = gateway;
    }

    @Override
    public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {
        forget();
    }

    @Override
    public void subtaskReset(int subtask, long checkpointId) {
        forget();
    }

    @Override
    public void resetToCheckpoint(long checkpointId, byte @Nullable [] state) {
        forget();
    }

    @Override
    public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {}

    @Override
    public void start() {}

    @Override
    public void close() {}

    private void forget() {
        statuses = UNKNOWN;
        operator = null;
    }
}
