package io.penstock.sinks.destination;

import io.penstock.model.structure.Blueprint;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Timings;
import io.penstock.model.time.WaitMeter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What an operator lends to its sinks.
 *
 * @param waits count the calls on each kind of server
 * @param parallelism how many such operators may share the heap
 * @param patience for how long one write may take; null leaves that to its server's own time limits
 * @param structure the newest that the source has sent
 */
public record SinkContext(
        Scheduler scheduler,
        Timings timings,
        Function<WaitMeter.Party, WaitMeter> waits,
        Path spillDirectory,
        int parallelism,
        @Nullable Duration patience,
        AtomicReference<@Nullable Blueprint> structure) {
    public SinkContext(
            Scheduler scheduler,
            Timings timings,
            Function<WaitMeter.Party, WaitMeter> waits,
            Path spillDirectory,
            int parallelism,
            @Nullable Duration patience) {
        this(scheduler, timings, waits, spillDirectory, parallelism, patience, new AtomicReference<>());
    }
}
