package io.penstock.sources.log;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Transaction;
import io.penstock.sources.judge.Judge;

/** What the log's logic reports, for whoever keeps the metrics. */
public interface LogMeters {
    /** Returns a judge whose questions and waits are counted. */
    Judge newJudge();

    /** Returns the same sinks, with the waits for them counted. */
    SinkProgress metered(SinkProgress sinks);

    void emitted(Transaction transaction);

    void copied(long table);
}
