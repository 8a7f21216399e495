package io.penstock.tests.benchmark;

import java.time.Duration;
import java.util.Optional;

/** A contender at work. */
public interface Running extends AutoCloseable {
    /** Throws if the contender has died. */
    void checkAlive();

    /** Of its own process, since the command. */
    record Usage(Duration cpu, long peakResidentBytes) {}

    /** Empty for one that runs inside a server, or where the system does not say. */
    default Optional<Usage> usage() {
        return Optional.empty();
    }

    /** Empty for one that runs inside a server. */
    default Optional<Long> pid() {
        return Optional.empty();
    }

    /** Is not a number where the usage is unknown. */
    default double cpuSeconds() {
        return usage().map(used -> used.cpu().toMillis() / 1000.0).orElse(Double.NaN);
    }

    /** Stops cleanly, so that the next start resumes. */
    void stop() throws Exception;

    /** Ends whatever still runs. */
    @Override
    void close();
}
