package io.penstock.cli.common;

import io.penstock.model.error.Counts;
import io.penstock.model.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Follows a copy's rows over time, to show how fast it goes and how long it will take. */
public final class CopyBar {
    private static final int WIDTH = 20;
    /** The rate is that of about this much of the recent past. */
    private static final Duration MEMORY = Duration.ofSeconds(20);

    private static final Duration LEAST_TIME = Duration.ofSeconds(1);

    private record Sample(Instant time, long rows) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private final @Nullable Long estimate;

    /** The estimate of all rows is null if the source has none. */
    public CopyBar(@Nullable Long estimate) {
        this.estimate = estimate;
    }

    public void record(Instant time, long rows) {
        samples.add(new Sample(time, rows));
        while (samples.size() > 2 && samples.element().time().isBefore(time.minus(MEMORY))) {
            samples.remove();
        }
    }

    /** Returns the bar and its figures, for a terminal. */
    public String draw() {
        long rows = rows();
        if (estimate == null || estimate <= rows) {
            return figures();
        }
        int full = (int) (WIDTH * rows / estimate);
        return "[%s%s] %s".formatted("#".repeat(full), "-".repeat(WIDTH - full), figures());
    }

    /** An estimate that the copy has passed is left out, along with the time that would follow from it. */
    public String figures() {
        long rows = rows();
        long left = estimate == null ? 0 : estimate - rows;
        String count = left > 0
                ? String.format(Locale.ROOT, "%,d of an estimated %s", rows, Counts.of(rows + left, "row"))
                : Counts.of(rows, "row");
        long rate = rowsPerSecond();
        if (rate == 0) {
            return count;
        }
        return String.format(Locale.ROOT, "%s, %,d/s", count, rate)
                + (left > 0 ? ", about %s left".formatted(Durations.brief(Duration.ofSeconds(left / rate + 1))) : "");
    }

    private long rows() {
        return samples.isEmpty() ? 0 : samples.getLast().rows();
    }

    private long rowsPerSecond() {
        Duration time = samples.isEmpty()
                ? Duration.ZERO
                : Duration.between(samples.getFirst().time(), samples.getLast().time());
        return time.compareTo(LEAST_TIME) < 0
                ? 0
                : Math.max(0, (rows() - samples.getFirst().rows()) * 1000 / time.toMillis());
    }
}
