package io.penstock.cli.service;

import io.penstock.job.flink.FlinkSettings;
import io.penstock.model.position.Phase;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Words a run's metrics for Prometheus. The job's own have the names that they have on a cluster, so one set of rules suits both. */
final class MetricsText {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;
    static final String OF_OPERATORS = "flink_taskmanager_job_task_operator_penstock_";

    private final Map<String, GaugeSnapshot.Builder> gauges = new TreeMap<>();

    private MetricsText() {}

    static String of(Situation now) {
        MetricsText text = new MetricsText();
        // Flink's reporter replaces the same characters.
        Labels job = Labels.of(
                "job_name", FlinkSettings.jobName(now.pipeline().name()).replaceAll("[^a-zA-Z0-9:_]", "_"));
        Map<String, Long> ofJob = now.run().metrics().values();
        // A job that is retrying has no metrics, just when the source's log grows.
        now.scopes().stream().limit(1).map(Situation.ScopeSituation::report).forEach(report -> {
            Optional.ofNullable(report.retainedLogBytes())
                    .ifPresent(bytes -> ofJob.put(OF_OPERATORS + "retainedLogBytes", Math.max(0, bytes)));
            Optional.ofNullable(report.logHeadroomBytes())
                    .ifPresent(bytes -> ofJob.put(OF_OPERATORS + "logHeadroomBytes", Math.max(0, bytes)));
        });
        ofJob.forEach(
                (name, value) -> text.add(name, "A metric of the job, which docs/service.md describes.", job, value));
        text.add(
                "penstock_healthy",
                "1 while /health answers 200, and else 0.",
                job,
                now.problems().isEmpty() ? 1 : 0);
        for (Situation.ScopeSituation scope : now.scopes()) {
            Labels own = job.add("scope", scope.name());
            text.add(
                    "penstock_scope_live",
                    "1 while the scope is live, and else 0.",
                    own,
                    scope.report().state().equals(Phase.LIVE.label()) ? 1 : 0);
            scope.seen()
                    .lag()
                    .ifPresent(lag -> text.add(
                            "penstock_scope_lag_seconds",
                            "The age of what the scope's destination holds.",
                            own,
                            lag.toMillis() / 1000.0));
        }
        return text.write();
    }

    private void add(String name, String help, Labels labels, double value) {
        gauges.computeIfAbsent(
                        name, absent -> GaugeSnapshot.builder().name(name).help(help))
                .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value)
                        .build());
    }

    private String write() {
        return PrometheusTextFormatWriter.create()
                .toDebugString(new MetricSnapshots(gauges.values().stream()
                        .<MetricSnapshot>map(GaugeSnapshot.Builder::build)
                        .toList()));
    }
}
