package io.penstock.cli.service;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Keeps the last hour of a run's lag, for the plot. */
final class LagHistory {
    static final Duration STEP = Duration.ofSeconds(5);
    /** With more scopes than these, only the greatest lag is kept. */
    static final int MAX_LINES = 6;

    private static final Duration KEPT = Duration.ofHours(1);

    /** The lags are by the name of their line. A scope that has none yet is left out. */
    record Sample(Instant time, Map<String, Duration> lags) {}

    private final Deque<Sample> samples = new ArrayDeque<>();

    synchronized void add(Situation now) {
        Map<String, Duration> lags = new LinkedHashMap<>();
        for (Situation.ScopeSituation scope : now.scopes()) {
            String line = now.scopes().size() > MAX_LINES ? "the scope furthest behind" : scope.name();
            scope.seen()
                    .lag()
                    .filter(any -> !scope.isSetAside())
                    .ifPresent(lag -> lags.merge(line, lag, BinaryOperator.maxBy(Comparator.naturalOrder())));
        }
        if (!lags.isEmpty()) {
            samples.add(new Sample(Instant.now(), lags));
        }
        while (samples.size() > KEPT.dividedBy(STEP)) {
            samples.remove();
        }
    }

    synchronized List<Sample> samples() {
        return List.copyOf(samples);
    }
}
