package io.penstock.tests.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

final class Median {
    private Median() {}

    static <T> double of(List<T> samples, ToDoubleFunction<T> value) {
        double[] sorted = samples.stream().mapToDouble(value).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    static <T> double seconds(List<T> samples, Function<T, Duration> time) {
        return of(samples, sample -> time.apply(sample).toNanos() / 1e9);
    }
}
