package io.penstock.model.time;

import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * The timers that a job's speed of reaction rests on. Tests shorten them.
 *
 * @param heartbeat how often progress without rows is stored; storing it can itself be news in the source's log
 * @param tableWatch the shortest pause between two looks for new tables
 * @param retry the first pause before something that has failed, or was not ready, is tried again
 * @param stall for how long the other scopes wait for one that makes no progress
 * @param savepoint for how long at least a savepoint waits for such a scope
 */
public record Timings(Duration heartbeat, Duration tableWatch, Duration retry, Duration stall, Duration savepoint)
        implements Serializable {
    public static final String SAVEPOINT = "penstock.timing.savepoint";
    public static final Timings DEFAULT = of(name -> Optional.empty());

    /** Returns for how long a connection may be silent before it is given up. The fault campaign shortens that, with a system property in seconds. */
    public static Duration silence(Duration usual) {
        return Duration.ofSeconds(Long.getLong("penstock.timing.silence", usual.toSeconds()));
    }

    /** Takes each timer that the options give, by a name such as {@code penstock.timing.heartbeat}. */
    public static Timings of(Function<String, Optional<Duration>> options) {
        return new Timings(
                options.apply("penstock.timing.heartbeat").orElse(Duration.ofSeconds(1)),
                options.apply("penstock.timing.table-watch").orElse(Duration.ofSeconds(3)),
                options.apply("penstock.timing.retry").orElse(Duration.ofSeconds(1)),
                options.apply("penstock.timing.stall").orElse(Duration.ofSeconds(1)),
                options.apply(SAVEPOINT).orElse(Duration.ZERO));
    }
}
