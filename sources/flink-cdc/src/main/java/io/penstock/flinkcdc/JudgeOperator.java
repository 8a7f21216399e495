package io.penstock.flinkcdc;

import static java.util.Objects.requireNonNull;

import io.penstock.flinkcdc.watch.SourceWatch;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.common.SnapshotLookup;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.judge.RowChange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/** Judges a connector's events in batches. A batch ends when it is full, after a few milliseconds, and before every checkpoint barrier. */
@SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer's callback throws.
final class JudgeOperator extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<CdcEvent, Element>, BoundedOneInput {
    private static final long serialVersionUID = 1L;
    private static final int MAX_BATCH_EVENTS = 2048;
    private static final long MAX_BATCH_BYTES = HeapShare.STEP.bytes();
    private static final long LINGER_MILLIS = 10;
    /** An idle job must still give up the snapshots of its read-backs; the scope function does so at a marker. */
    private static final long TIDY_MILLIS = 1000;

    private final SerializableSupplier<FilterEvaluator> evaluators;
    private final RowLookup.Factory lookups;
    private final Scope scope;
    private final SourceWatch.Start watchStart;
    private transient JudgeState state;
    private transient Judge judge;
    private transient LogNumbering log;
    private transient Counter readBacks;
    private transient List<Waiting> batch;
    private transient long batchBytes;
    private transient @Nullable RowLookup lookup;
    // Only the first subtask has a watch.
    private transient @Nullable WatchThread watch;

    private record Waiting(RowChange change, TableEvent.@Nullable Origin origin) {}

    JudgeOperator(Plan plan, SourceWatch.Start watchStart) {
        this.watchStart = watchStart;
        this.evaluators = plan.evaluators();
        this.lookups = plan.lookups();
        this.scope = plan.scope();
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        try {
            state = new JudgeState(context.getOperatorStateStore(), scope);
        } catch (PenstockException e) {
            throw new SuppressRestartsException(e);
        }
    }

    @Override
    public void open() throws Exception {
        super.open();
        MetricGroup group = getMetricGroup().addGroup("penstock");
        judge = new Judge(evaluators, group.counter("judgeQuestions")::inc);
        readBacks = group.counter("readBacks");
        log = new LogNumbering(state, this::emit);
        batch = new ArrayList<>();
        if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
            watch = new WatchThread(
                    watchStart.opener(),
                    state.watchNotes().orElse(watchStart.firstNotes()),
                    getContainingTask()
                            .getEnvironment()
                            .getIOManager()
                            .getSpillingDirectories()[0]
                            .toPath());
        }
        getProcessingTimeService().scheduleWithFixedDelay(now -> tidy(), TIDY_MILLIS, TIDY_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<CdcEvent> record) {
        TableEvent event = (TableEvent) record.getValue();
        if (event.isTruncate()) {
            flush();
            log.truncate(event.table(), requireNonNull(event.origin()));
            return;
        }
        if (batch.isEmpty()) {
            getProcessingTimeService()
                    .registerTimer(
                            getProcessingTimeService().getCurrentProcessingTime() + LINGER_MILLIS, now -> flush());
        }
        RowChange change = new RowChange(0, scope.table(event.table()), event.before(), event.after(), false);
        batch.add(new Waiting(change, event.origin()));
        batchBytes += change.heapBytes();
        if (batch.size() >= MAX_BATCH_EVENTS || batchBytes >= MAX_BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.store(watch == null ? null : watch.notes());
    }

    @Override
    public void endInput() {
        flush();
    }

    @Override
    public void close() throws Exception {
        if (watch != null) {
            watch.close();
        }
        if (judge != null) {
            judge.close();
        }
        if (lookup != null) {
            lookup.close();
        }
        super.close();
    }

    private void flush() {
        if (batch.isEmpty()) {
            return;
        }
        try {
            judge.judge(batch.stream().map(Waiting::change).toList());
            for (Waiting waiting : batch) {
                TableEvent.Origin origin = waiting.origin();
                // No table here is linked.
                Consumer<Element.Change> out = origin == null ? this::copy : change -> log.change(change, origin);
                waiting.change().emit(change -> out.accept((Element.Change) change));
            }
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
        batch.clear();
        batchBytes = 0;
        log.mark();
    }

    /** Any snapshot will do for a read-back here: it is taken after a chunk was read, and the log is replayed from before the first. */
    private void copy(Change change) {
        Row row = change.row();
        if (change.mayNeedReadBack()) {
            if (lookup == null) {
                lookup = lookups.open();
            }
            readBacks.inc();
            row = lookup.read(scope.table(change.key().table()), change.key(), SnapshotLookup.NO_TRANSACTION)
                    .row();
        }
        if (row != null) {
            emit(new Element.Copied(change.key(), state.generation(change.key().table()), row));
        }
    }

    private void tidy() {
        if (watch != null) {
            watch.throwFailure();
        }
        if (lookup != null) {
            lookup.tidy();
        }
        log.mark();
    }

    private void emit(Element element) {
        output.collect(new StreamRecord<>(element));
    }
}
