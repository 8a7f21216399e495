package io.penstock.sources.reader;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Transaction;
import io.penstock.model.stream.TableCounts;
import io.penstock.model.time.WaitMeter;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.judge.Judge;
import io.penstock.sources.log.LogMeters;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.jspecify.annotations.Nullable;

/** What a reader reports. */
final class SourceMetrics implements LogMeters {
    private final ChangeSource engine;
    private final Counter copiedRows;
    private final TableCounts copiedByTable = new TableCounts();
    private final Counter changes;
    private final Counter transactions;
    private final Counter logEvents;
    private final Counter judgeQuestions;
    private final WaitMeter sourceWaits;
    private final WaitMeter judgeWaits;
    private final WaitMeter sinkWaits;
    private boolean awaitingSource;
    private volatile long currentAsOfMillis;
    private volatile long retainedBytes = -1;
    private volatile long headroomBytes = -1;

    SourceMetrics(MetricGroup parent, ChangeSource engine) {
        this.engine = engine;
        MetricGroup group = parent.addGroup("penstock");
        copiedRows = group.counter("copiedRows");
        group.gauge(TableCounts.COPIED, (Gauge<Number>) () -> copiedByTable);
        changes = group.counter("changes");
        transactions = group.counter("transactions");
        logEvents = group.counter("logEvents");
        judgeQuestions = group.counter("judgeQuestions", new ThreadSafeSimpleCounter());
        BiConsumer<String, Supplier<Long>> gauges = (name, value) -> group.gauge(name, (Gauge<Long>) value::get);
        sourceWaits = WaitMeter.of(WaitMeter.Party.SOURCE, gauges);
        judgeWaits = WaitMeter.of(WaitMeter.Party.JUDGE, gauges);
        sinkWaits = WaitMeter.of(WaitMeter.Party.SINKS, gauges);
        // The lag grows while nothing arrives, so a stalled stream cannot look healthy.
        group.gauge("lagMillis", (Gauge<Long>) this::lagMillis);
        group.gauge("retainedLogBytes", (Gauge<Long>) () -> retainedBytes);
        group.gauge("logHeadroomBytes", (Gauge<Long>) () -> headroomBytes);
    }

    /** A value is null where the source cannot tell, or has no limit. */
    void retains(@Nullable Long retained, @Nullable Long headroom) {
        retainedBytes = retained == null ? -1 : Math.max(0, retained);
        headroomBytes = headroom == null ? -1 : Math.max(0, headroom);
    }

    /** Notes whether the reader has work in hand, and nothing of it has arrived. */
    void awaitsSource(boolean awaiting) {
        if (awaiting && !awaitingSource) {
            sourceWaits.begin();
        } else if (!awaiting && awaitingSource) {
            sourceWaits.end();
        }
        awaitingSource = awaiting;
    }

    /** Returns -1 until the log has been read. The lag grows while nothing arrives, so a stalled stream cannot look healthy. */
    long lagMillis() {
        return currentAsOfMillis == 0 ? -1 : Math.max(0, System.currentTimeMillis() - currentAsOfMillis);
    }

    @Override
    public Judge newJudge() {
        return new Judge(
                () -> judgeWaits.opening(FilterEvaluator.class, engine.database()::openEvaluator), judgeQuestions::inc);
    }

    @Override
    public SinkProgress metered(SinkProgress sinks) {
        return sinkWaits.around(SinkProgress.class, sinks);
    }

    @Override
    public void copied(long table) {
        copiedRows.inc();
        copiedByTable.count(table);
    }

    @Override
    public void emitted(Transaction transaction) {
        changes.inc(transaction.changes());
        transactions.inc(transaction.logEvents() > 0 ? 1 : 0);
        logEvents.inc(transaction.logEvents());
        currentAsOfMillis = transaction.currentAsOfMillis();
    }
}
