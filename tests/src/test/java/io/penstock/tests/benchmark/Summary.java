package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.tests.benchmark.Report.Entry;
import io.penstock.tests.benchmark.Trial.Result;
import io.penstock.tests.benchmark.Trial.Timing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the runs of one workload come to. */
record Summary(List<Entry> entries) {
    /** Each contender's medians, each followed by Penstock's ratio to it. */
    Table medians() {
        Table table = new Table(
                "Medians of the runs of %s, and Penstock's ratio to each."
                        .formatted(entries.get(0).size().variant()),
                "Contender",
                "Copy",
                "Catch-up",
                "First row of a first start",
                "First row of a resume");
        entries.stream()
                .map(Entry::contender)
                .distinct()
                .forEach(name -> table.add(
                        name,
                        cell(name, "%.0f", Entry::copyRate),
                        cell(name, "%.0f", Entry::catchUpRate),
                        cell(
                                name,
                                "%.1f s",
                                entry -> entry.result().flatMap(Result::copy).map(Summary::toFirstRow)),
                        cell(
                                name,
                                "%.1f s",
                                entry -> entry.result().map(Result::catchUp).map(Summary::toFirstRow))));
        return table;
    }

    /** The median of each contender that has one, in the order of their runs. */
    Map<String, Double> catchUpRates() {
        Map<String, Double> rates = new LinkedHashMap<>();
        entries.stream()
                .map(Entry::contender)
                .forEach(name -> median(name, Entry::catchUpRate).ifPresent(rate -> rates.put(name, rate)));
        return rates;
    }

    Table stages() {
        Table table = new Table(
                "Penstock's CPU-seconds between its first and last write, as medians.",
                Stream.concat(
                                Stream.of("Phase"),
                                Stream.of(CpuTimes.Stage.values()).map(stage -> stage.label))
                        .toArray(String[]::new));
        table.add(stagesOf("Copy", Result::copy));
        table.add(stagesOf("Catch-up", result -> Optional.of(result.catchUp())));
        return table;
    }

    private String[] stagesOf(String label, Function<Result, Optional<Timing>> phase) {
        return Stream.concat(
                        Stream.of(label),
                        Stream.of(CpuTimes.Stage.values())
                                .map(stage -> median(
                                                Penstock.NAME,
                                                entry -> entry.result()
                                                        .flatMap(phase)
                                                        .map(timing ->
                                                                timing.cpu().of(stage)))
                                        .map(seconds -> format("%.2f", seconds))
                                        .orElse("-")))
                .toArray(String[]::new);
    }

    private String cell(String name, String pattern, Function<Entry, Optional<Double>> figure) {
        return median(name, figure)
                .map(own -> format(pattern, own)
                        + median(Penstock.NAME, figure)
                                .filter(any -> !name.equals(Penstock.NAME))
                                .map(ours -> format(" (%.2f)", ours / own))
                                .orElse(""))
                .orElse("-");
    }

    private Optional<Double> median(String name, Function<Entry, Optional<Double>> figure) {
        List<Double> values = entries.stream()
                .filter(entry -> entry.contender().equals(name))
                .flatMap(entry -> figure.apply(entry).stream())
                .toList();
        return values.isEmpty() ? Optional.empty() : Optional.of(Median.of(values, Double::doubleValue));
    }

    private static double toFirstRow(Timing timing) {
        return timing.wall().minus(timing.writing()).toMillis() / 1000.0;
    }
}
