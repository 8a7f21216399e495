package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.Trial.Result;
import io.penstock.tests.benchmark.Trial.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The results from one source, as a Markdown table. Ratios compare within one run, since runs differ too much. */
final class Report {
    // Below this the polling interval is too large a part of the time.
    static final Duration SHORTEST_MEASURABLE = Duration.ofMillis(50);

    /** A peer that has failed has no result. */
    record Entry(int run, Size size, String contender, Optional<Result> result) {
        /** In thousands of source rows a second, as is the next. */
        Optional<Double> copyRate() {
            return rate(size.rows(), result.flatMap(Result::copy));
        }

        Optional<Double> catchUpRate() {
            return rate(size.changes(), result.map(Result::catchUp));
        }

        private static Optional<Double> rate(int count, Optional<Timing> timing) {
            return timing.map(Timing::writing)
                    .filter(time -> time.compareTo(SHORTEST_MEASURABLE) >= 0)
                    .map(time -> (double) count / time.toMillis());
        }
    }

    private final List<Entry> entries = new ArrayList<>();
    private final String baselineName;
    private String source = "";

    Report(String baselineName) {
        this.baselineName = baselineName;
    }

    void add(String sourceDescription, Entry entry) {
        source = sourceDescription;
        entries.add(entry);
    }

    String source() {
        return source;
    }

    List<Entry> entries() {
        return entries;
    }

    @Override
    public String toString() {
        Table table = new Table(
                format(
                        "From %s, in thousands of source rows a second, with ratios to %s. %s",
                        source, baselineName, machine()),
                "Workload",
                "Rows",
                "Changes",
                "Contender",
                "Copy",
                "Ratio",
                "First row",
                "Catch-up",
                "Ratio",
                "Wall",
                "Per CPU-second",
                "Peak memory");
        for (Entry entry : entries) {
            Optional<Timing> catchUp = entry.result().map(Result::catchUp);
            Optional<Running.Usage> usage = catchUp.flatMap(Timing::usage);
            table.add(
                    entry.size().variant().toString(),
                    format("%,d", entry.size().rows()),
                    format("%,d", entry.size().changes()),
                    entry.contender() + (entry.result().isEmpty() ? " (failed)" : ""),
                    rate(entry.copyRate()),
                    ratio(entry, Entry::copyRate),
                    seconds(entry.result()
                            .flatMap(Result::copy)
                            .map(copy -> copy.wall().minus(copy.writing()))),
                    rate(entry.catchUpRate()),
                    ratio(entry, Entry::catchUpRate),
                    seconds(catchUp.map(Timing::wall)),
                    rate(usage.map(
                            used -> (double) entry.size().changes() / used.cpu().toMillis())),
                    usage.map(used -> format("%d MB", used.peakResidentBytes() >> 20))
                            .orElse("-"));
        }
        return table
                + entries.stream()
                        .map(Entry::size)
                        .distinct()
                        .map(size -> new Summary(entries.stream()
                                .filter(entry -> entry.size().equals(size))
                                .toList()))
                        .map(summary -> summary.medians().toString() + summary.stages())
                        .collect(Collectors.joining());
    }

    static String machine() {
        return format(
                "Java %d, %d cores (%s).",
                Runtime.version().feature(), Runtime.getRuntime().availableProcessors(), System.getProperty("os.arch"));
    }

    static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }

    private String ratio(Entry entry, Function<Entry, Optional<Double>> phase) {
        return entries.stream()
                .filter(other -> other.run() == entry.run()
                        && other.size().equals(entry.size())
                        && other.contender().equals(baselineName))
                .findFirst()
                .flatMap(phase)
                .flatMap(base -> phase.apply(entry).map(rate -> format("%.1f", rate / base)))
                .orElse("-");
    }

    private static String rate(Optional<Double> rate) {
        return rate.map(value -> format(value < 10 ? "%.2f" : "%.0f", value)).orElse("-");
    }

    private static String seconds(Optional<Duration> time) {
        return time.map(value -> format("%.1f s", value.toMillis() / 1000.0)).orElse("-");
    }
}
