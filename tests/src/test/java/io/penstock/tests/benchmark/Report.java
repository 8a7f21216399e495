package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.Trial.Result;
import io.penstock.tests.benchmark.Trial.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The results as a Markdown table. Ratios compare within one run, since runs differ too much. */
final class Report {
    private static final String ROW = "| %3s | %-9s | %6s | %11s | %6s | %8s | %11s | %6s |%n";
    // Below this the polling interval is too large a part of the time.
    static final Duration SHORTEST_MEASURABLE = Duration.ofMillis(50);

    private record Entry(int run, String contender, Result result) {}

    private final List<Entry> entries = new ArrayList<>();
    private final int rows;
    private final int changes;
    private final String baselineName;
    private String servers = "";

    Report(int rows, int changes, String baselineName) {
        this.rows = rows;
        this.changes = changes;
        this.baselineName = baselineName;
    }

    void servers(String description) {
        servers = description;
    }

    void add(int run, String contender, Result result) {
        entries.add(new Entry(run, contender, result));
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        text.append(format(
                "%nCopy of %,d rows and catch-up of %,d changes, in thousands of source rows a second.%n",
                rows, changes));
        text.append(format(
                "%s, Java %d, %d MB heaps, %d cores (%s). Wall times run from the command.%n%n",
                servers,
                Runtime.version().feature(),
                JvmProcess.HEAP_MEGABYTES,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch")));
        String ratio = "x " + baselineName;
        text.append(format(ROW, "Run", "Contender", "Copy", ratio, "Wall", "Catch-up", ratio, "Wall"));
        text.append(format(ROW, "", "", "", "", "", "", "", "").replace(' ', '-'));
        for (Entry entry : entries) {
            List<Object> cells = new ArrayList<>(List.of(entry.run(), entry.contender()));
            cells.addAll(cells(entry, rows, Result::copy));
            cells.addAll(cells(entry, changes, result -> Optional.of(result.catchUp())));
            text.append(format(ROW, cells.toArray()));
        }
        return text.toString();
    }

    private List<String> cells(Entry entry, int count, Function<Result, Optional<Timing>> phase) {
        Optional<Timing> timing = phase.apply(entry.result());
        Optional<Double> rate = thousandsPerSecond(count, timing);
        Optional<Double> baseline = entries.stream()
                .filter(other -> other.run() == entry.run() && other.contender().equals(baselineName))
                .findFirst()
                .flatMap(other -> thousandsPerSecond(count, phase.apply(other.result())));
        return List.of(
                rate.map(value -> format("%.0f", value)).orElse("-"),
                rate.flatMap(value -> baseline.map(base -> format("%.1f", value / base)))
                        .orElse("-"),
                timing.map(value -> format("%.1f s", value.wall().toMillis() / 1000.0))
                        .orElse("-"));
    }

    private static Optional<Double> thousandsPerSecond(int count, Optional<Timing> timing) {
        return timing.map(Timing::writing)
                .filter(time -> time.compareTo(SHORTEST_MEASURABLE) >= 0)
                .map(time -> (double) count / time.toMillis());
    }

    static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
