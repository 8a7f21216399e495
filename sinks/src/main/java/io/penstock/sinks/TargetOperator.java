package io.penstock.sinks;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Binary;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The target sink. It commits as it goes, not at checkpoints; a checkpoint only waits for it. */
public final class TargetOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Element, Void> {
    private static final long serialVersionUID = 1L;
    private static final long TICK_MILLIS = 5;

    private final TargetEngine engine;
    private final Scope scope;
    private final Position.Format positions;
    private final String newLineage;

    private transient ListState<byte[]> state;
    private transient WaitMeter waits;
    private transient SeenProgress seen;
    private transient CopyWriter copy;
    private transient @Nullable LogWriter log;
    private transient boolean ticking;

    private TargetOperator(TargetEngine engine, Scope scope, Position.Format positions, String newLineage) {
        this.engine = engine;
        this.scope = scope;
        this.positions = positions;
        this.newLineage = newLineage;
    }

    /**
     * Ends the stream in the target.
     *
     * @param newLineage used only when there is no state to restore
     */
    public static void attach(
            DataStream<Element> writes,
            TargetEngine engine,
            Scope scope,
            Position.Format positions,
            String newLineage) {
        writes.transform("Target", Types.VOID, new TargetOperator(engine, scope, positions, newLineage))
                .uid("penstock-target");
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        waits = SinkWaits.of(WaitMeter.Party.TARGET, getMetricGroup());
        state = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("seen-progress", BytePrimitiveArraySerializer.INSTANCE));
        List<SeenProgress> views = new ArrayList<>();
        try {
            for (byte[] bytes : state.get()) {
                views.add(Binary.fromBytes(bytes, SeenProgress::read));
            }
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
        seen = views.stream().reduce(SeenProgress::merge).orElseGet(() -> new SeenProgress(newLineage, 0, null));
        copy = new CopyWriter(
                scope,
                () -> withSession((session, stored) -> session),
                seen.copiedRows(),
                getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(),
                getContainingTask()
                        .getEnvironment()
                        .getIOManager()
                        .getSpillingDirectories()[0]
                        .toPath());
    }

    @Override
    public void processElement(StreamRecord<Element> record) {
        try {
            Element element = record.getValue();
            if (element instanceof Element.Copied copied) {
                copy.add(copied);
            } else if (element instanceof Element.Resume resume) {
                log = withSession((session, stored) -> new LogWriter(session, positions, resume, stored));
            } else {
                requireNonNull(log).accept(element);
            }
            keepTicking();
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        try {
            copy.checkpoint();
            String position = log != null ? log.checkpoint().text() : seen.position();
            boolean first = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
            seen = new SeenProgress(seen.lineage(), copy.copiedRows(), first || log != null ? position : null);
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.update(List.of(Binary.toBytes(seen, SeenProgress::write)));
    }

    @Override
    public void close() throws Exception {
        if (copy != null) {
            copy.close();
        }
        if (log != null) {
            log.close();
        }
        super.close();
    }

    /** Hands over a new session whose target has been checked against the checkpoint. */
    private <T> T withSession(BiFunction<TargetSession, Progress, T> owner) {
        TargetSession session = waits.opening(TargetSession.class, () -> engine.openSession(scope, seen.lineage()));
        try {
            return owner.apply(session, seen.requireNotBehind(session.progress(), positions));
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the timer's callback throws.
    private void keepTicking() {
        if (!ticking && (copy.holdsRows() || (log != null && log.holdsChanges()))) {
            ticking = true;
            getProcessingTimeService()
                    .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + TICK_MILLIS, time -> tick());
        }
    }

    private void tick() {
        try {
            ticking = false;
            copy.tick();
            if (log != null) {
                log.tick();
            }
            keepTicking();
        } catch (PenstockException e) {
            throw SinkFailures.forFlink(e);
        }
    }
}
