package io.penstock.cli.service;

import static io.penstock.cli.service.Html.escape;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Draws lag over time as SVG. */
final class LagPlot {
    private static final int WIDTH = 880;
    private static final int HEIGHT = 170;
    private static final int LEFT = 56;
    private static final int TOP = 10;
    private static final int BOTTOM = HEIGHT - 24;
    private static final Duration LEAST_SPAN = Duration.ofMinutes(1);
    /** The top of the axis is one of these many seconds, so that its middle is a round time too. */
    private static final List<Long> ROUND_SECONDS =
            List.of(2L, 4L, 10L, 20L, 60L, 240L, 600L, 1200L, 3600L, 14_400L, 86_400L, 345_600L);

    private final Instant end;
    private final Duration span;
    private final Duration top;

    private LagPlot(List<LagHistory.Sample> samples) {
        end = samples.get(samples.size() - 1).time();
        span = Collections.max(
                List.of(LEAST_SPAN, Duration.between(samples.get(0).time(), end)));
        long most = samples.stream()
                .flatMap(sample -> sample.lags().values().stream())
                .mapToLong(Duration::toSeconds)
                .max()
                .orElse(0);
        top = Duration.ofSeconds(
                ROUND_SECONDS.stream().filter(round -> round > most).findFirst().orElse(most + 1));
    }

    static String of(List<LagHistory.Sample> samples) {
        if (samples.isEmpty()) {
            return "<p class=\"quiet\">The plot begins a moment after the first copy has ended.</p>";
        }
        LagPlot plot = new LagPlot(samples);
        List<String> names = samples.stream()
                .flatMap(sample -> sample.lags().keySet().stream())
                .distinct()
                .toList();
        StringBuilder lines = new StringBuilder();
        StringBuilder legend = new StringBuilder();
        for (int index = 0; index < names.size(); index++) {
            String name = names.get(index);
            String points = samples.stream()
                    .filter(sample -> sample.lags().containsKey(name))
                    .map(sample -> plot.x(sample.time()) + ","
                            + plot.y(requireNonNull(sample.lags().get(name))))
                    .collect(joining(" "));
            lines.append("<polyline class=\"line-%s\" points=\"%s\"/>".formatted(index, points));
            legend.append("<span class=\"line-%s\">%s</span>".formatted(index, escape(name)));
        }
        return "<svg viewBox=\"0 0 %s %s\" role=\"img\" aria-label=\"Lag over time\">%s%s</svg><p class=\"legend\">%s</p>"
                .formatted(WIDTH, HEIGHT, plot.axes(), lines, legend);
    }

    private String axes() {
        return Stream.of(Duration.ZERO, top.dividedBy(2), top)
                        .map(lag -> "<line x1=\"%s\" x2=\"%s\" y1=\"%3$s\" y2=\"%3$s\"/>".formatted(LEFT, WIDTH, y(lag))
                                + label(LEFT - 8, y(lag) + 4, "end", Durations.brief(lag)))
                        .collect(joining())
                + label(LEFT, HEIGHT - 4, "start", Durations.brief(span) + " ago")
                + label(WIDTH, HEIGHT - 4, "end", "now");
    }

    private static String label(long x, long y, String anchor, String text) {
        return "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>".formatted(x, y, anchor, text);
    }

    private long x(Instant time) {
        return WIDTH - (WIDTH - LEFT) * Duration.between(time, end).toMillis() / span.toMillis();
    }

    private long y(Duration lag) {
        return BOTTOM - (BOTTOM - TOP) * lag.toMillis() / top.toMillis();
    }
}
