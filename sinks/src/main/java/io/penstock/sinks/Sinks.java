package io.penstock.sinks;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.stream.Element;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.control.ScopeCommand;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.dispatch.LogDispatcher;
import io.penstock.sinks.dispatch.SinkConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.jspecify.annotations.Nullable;

/** The end of a job's graph: one operator that writes the first copy, and one that writes the log. */
public final class Sinks {
    private Sinks() {}

    /** Every subtask writes its own rows of the first copy. The result has all other elements. */
    public static DataStream<Element> writeFirstCopy(DataStream<Element> writes, SinkConfig config) {
        return writes.transform("Copy sinks", writes.getType(), new CopySinksOperator(config))
                .uid("penstock-copy-sinks");
    }

    /** Writes the result of {@link #writeFirstCopy}, once that is in the log's order. */
    public static void writeLog(DataStream<Element> ordered, SinkConfig config) {
        ordered.transform("Log sinks", Types.VOID, new LogSinksOperator.Factory(config))
                .setParallelism(1)
                .uid(ScopeCommand.OPERATOR_UID);
    }

    interface Work {
        void run() throws IOException;
    }

    /** Only a failure that may pass is left to the restart strategy. */
    static void guard(Work work) throws IOException {
        try {
            work.run();
        } catch (PenstockException e) {
            throw e.code().retryable() ? e : new SuppressRestartsException(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the timer's callback throws.
    static void afterTick(ProcessingTimeService time, Work work) {
        time.registerTimer(time.getCurrentProcessingTime() + LogDispatcher.TICK.toMillis(), now -> guard(work));
    }

    static SinkContext contextOf(AbstractStreamOperator<?> operator, SinkConfig config, @Nullable Duration patience) {
        MetricGroup group = operator.getMetricGroup().addGroup("penstock");
        Map<WaitMeter.Party, WaitMeter> waits = new EnumMap<>(WaitMeter.Party.class);
        config.scopes()
                .forEach(scope -> scope.destinations()
                        .forEach(destination -> waits.computeIfAbsent(
                                destination.party(),
                                party -> WaitMeter.of(
                                        party, (name, value) -> group.gauge(name, (Gauge<Long>) value::get)))));
        return new SinkContext(
                new ThreadScheduler(),
                config.timings(),
                party -> requireNonNull(waits.get(party)),
                operator.getContainingTask()
                        .getEnvironment()
                        .getIOManager()
                        .getSpillingDirectories()[0]
                        .toPath(),
                operator.getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(),
                patience);
    }
}
