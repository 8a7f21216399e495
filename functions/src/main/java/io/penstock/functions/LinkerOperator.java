package io.penstock.functions;

import io.penstock.functions.link.Linker;
import io.penstock.functions.scope.KeyedStore;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.TableCounts;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.model.time.WaitMeter;
import java.io.IOException;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the {@link Linker}. Its one subtask has every key, so it chooses them itself. */
final class LinkerOperator extends AbstractStreamOperator<Element>
        implements OneInputStreamOperator<Element, Element>, Linker.Context {
    private static final long serialVersionUID = 1;
    private static final long BUSY_TICK_MILLIS = 1;
    private static final long IDLE_TICK_MILLIS = 200;

    private final Linker.Config links;
    private final RowSearch.Factory searches;
    private transient KeyedStore store;
    private transient Linker linker;
    private transient Counter queries;
    private transient TableCounts movedIn;
    private transient WaitMeter waits;
    private transient boolean ticksSoon;

    LinkerOperator(Linker.Config links, RowSearch.Factory searches) {
        this.links = links;
        this.searches = searches;
    }

    private interface Work {
        void run() throws IOException;
    }

    @Override
    public void open() throws Exception {
        super.open();
        StateFolders.makePrivate(getContainingTask().getEnvironment());
        store = new FlinkKeyedStore(getKeyedStateBackend(), "links-v1");
        MetricGroup group = getMetricGroup().addGroup("penstock");
        queries = group.counter("linkQueries");
        movedIn = new TableCounts();
        group.gauge(TableCounts.LINKED, (Gauge<Number>) () -> movedIn);
        waits = WaitMeter.of(WaitMeter.Party.LINKS, (name, value) -> group.gauge(name, (Gauge<Long>) value::get));
        try {
            linker = new Linker(links, this, new ThreadScheduler());
        } catch (PenstockException e) {
            throw new SuppressRestartsException(e);
        }
        after(IDLE_TICK_MILLIS, this::tickSeldom);
    }

    @Override
    public boolean hasKeyContext1() {
        return false;
    }

    @Override
    public void processElement(StreamRecord<Element> record) throws IOException {
        try {
            linker.accept(record.getValue());
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
        tickSoonIfHeld();
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
        linker.checkpoint(checkpointId);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        linker.checkpointed(checkpointId);
    }

    @Override
    public KeyedStore store() {
        return store;
    }

    @Override
    public RowSearch openSearch() {
        return searches.open();
    }

    @Override
    public void emit(Element element) {
        if (element instanceof Element.Write write && write.move() == Move.IN) {
            movedIn.count(write.key().table());
        }
        output.collect(new StreamRecord<>(element));
    }

    @Override
    public void measure(Runnable query) {
        queries.inc();
        waits.begin();
        try {
            query.run();
        } finally {
            waits.end();
        }
    }

    @Override
    public void close() throws Exception {
        if (linker != null) {
            linker.close();
        }
        super.close();
    }

    private void tickSeldom() {
        linker.tick();
        tickSoonIfHeld();
        after(IDLE_TICK_MILLIS, this::tickSeldom);
    }

    private void tickSoonIfHeld() {
        if (!ticksSoon && linker.holdsAny()) {
            ticksSoon = true;
            after(BUSY_TICK_MILLIS, () -> {
                ticksSoon = false;
                linker.tick();
                tickSoonIfHeld();
            });
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the timer's callback throws.
    private void after(long millis, Work work) {
        getProcessingTimeService()
                .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + millis, now -> guard(work));
    }

    private static void guard(Work work) throws IOException {
        try {
            work.run();
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
    }
}
