package io.penstock.sources;

import io.penstock.model.Transaction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.jspecify.annotations.Nullable;

/** What a reader reports. */
final class SourceMetrics {
    private final Counter copiedRows;
    private final Counter changes;
    private final Counter transactions;
    private final Counter logEvents;
    private final Counter judgeQuestions;
    private volatile long currentAsOfMillis;
    private volatile long retainedBytes = -1;
    private volatile long headroomBytes = -1;

    SourceMetrics(MetricGroup parent) {
        MetricGroup group = parent.addGroup("penstock");
        copiedRows = group.counter("copiedRows");
        changes = group.counter("changes");
        transactions = group.counter("transactions");
        logEvents = group.counter("logEvents");
        judgeQuestions = group.counter("judgeQuestions", new ThreadSafeSimpleCounter());
        // It grows while nothing arrives, so a stalled stream cannot look healthy.
        Gauge<Long> lag =
                () -> currentAsOfMillis == 0 ? -1 : Math.max(0, System.currentTimeMillis() - currentAsOfMillis);
        group.gauge("lagMillis", lag);
        group.gauge("retainedLogBytes", (Gauge<Long>) () -> retainedBytes);
        group.gauge("logHeadroomBytes", (Gauge<Long>) () -> headroomBytes);
    }

    /** Null where the source cannot tell, or has no limit. */
    void retains(@Nullable Long retained, @Nullable Long headroom) {
        retainedBytes = retained == null ? -1 : Math.max(0, retained);
        headroomBytes = headroom == null ? -1 : Math.max(0, headroom);
    }

    void copied() {
        copiedRows.inc();
    }

    void emitted(Transaction transaction) {
        changes.inc(transaction.changes());
        transactions.inc(transaction.logEvents() > 0 ? 1 : 0);
        logEvents.inc(transaction.logEvents());
        currentAsOfMillis = transaction.currentAsOfMillis();
    }

    void asked(long questions) {
        judgeQuestions.inc(questions);
    }
}
