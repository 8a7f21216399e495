package io.penstock.job.run;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.TableCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.LogicalScopeProvider;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** The metrics of a job on embedded Flink, which reports them to this object. Flink drops a task's metrics while the task restarts. */
public final class JobMetrics implements MetricReporter {
    private static final String OPTIONS = "metrics.reporter.penstock.";
    private static final String KEY = "key";
    private static final Set<String> FLINKS_OWN = Set.of("numRestarts", "lastCheckpointDuration");
    /** Flink makes its reporters by a class's name, so the factory finds this one by a key in the options. */
    private static final Map<String, JobMetrics> AWAITED = new ConcurrentHashMap<>();

    private final Map<Metric, String> names = new ConcurrentHashMap<>();

    /** Has the Flink that starts with these settings report here. */
    public void enlistIn(Configuration settings) {
        String key = UUID.randomUUID().toString();
        AWAITED.put(key, this);
        settings.setString(OPTIONS + "factory.class", Factory.class.getName());
        settings.setString(OPTIONS + KEY, key);
    }

    /** Returns each metric under the name that Flink's Prometheus reporter gives it: a counter as the sum of its subtasks, and a gauge as their maximum. */
    public SortedMap<String, Long> values() {
        SortedMap<String, Long> values = new TreeMap<>();
        names.forEach((metric, name) -> {
            if (metric instanceof Counter counter) {
                values.merge(name, counter.getCount(), Long::sum);
            } else if (metric instanceof Gauge<?> gauge && gauge.getValue() instanceof Number number) {
                values.merge(name, number.longValue(), Math::max);
            }
        });
        return values;
    }

    /** Returns the sums, by table, of the gauges of that name. It is empty while the job has no such gauge. */
    public Optional<Map<Long, Long>> byTable(String gaugeName) {
        List<TableCounts> each = new ArrayList<>();
        names.forEach((metric, name) -> {
            if (name.endsWith("_" + gaugeName)
                    && metric instanceof Gauge<?> gauge
                    && gauge.getValue() instanceof TableCounts counts) {
                each.add(counts);
            }
        });
        return Optional.of(each)
                .filter(any -> !any.isEmpty())
                .map(all -> all.stream()
                        .flatMap(counts -> counts.byTable().entrySet().stream())
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum)));
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        String scope = LogicalScopeProvider.castFrom(group).getLogicalScope(text -> text, '_');
        if (scope.endsWith("_penstock") || (scope.equals("jobmanager_job") && FLINKS_OWN.contains(name))) {
            names.put(metric, "flink_%s_%s".formatted(scope, name));
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        names.remove(metric);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {
        names.clear();
    }

    /** Flink finds this as a service. */
    public static final class Factory implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties options) {
            return requireNonNull(AWAITED.remove(options.getProperty(KEY)));
        }
    }
}
