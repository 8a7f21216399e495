package io.penstock.sinks;

import io.penstock.model.WaitMeter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Publishes a sink's waits among its operator's metrics. */
public final class SinkWaits {
    private SinkWaits() {}

    public static WaitMeter of(WaitMeter.Party party, MetricGroup operator) {
        MetricGroup group = operator.addGroup("penstock");
        return WaitMeter.of(party, (name, value) -> group.gauge(name, (Gauge<Long>) value::get));
    }
}
