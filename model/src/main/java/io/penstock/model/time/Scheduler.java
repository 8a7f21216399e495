package io.penstock.model.time;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The clock and the threads of one operator. The logic uses no others, so that a simulation can decide what runs when. */
public interface Scheduler extends AutoCloseable {
    /** Only differences between two of these mean anything. */
    long nanos();

    long epochMillis();

    /** Runs the work beside the caller. The name is that of its thread. */
    void execute(String name, Runnable work);

    /**
     * Runs a step again and again on one thread, until it throws or the scheduler is closed, and then the end on that thread too.
     *
     * @return completes, exceptionally, if the step throws
     */
    CompletableFuture<Void> repeat(String name, Runnable step, Runnable end);

    /** Returns whether the future has completed within the limit, in whichever way. */
    boolean await(CompletableFuture<?> future, Duration limit);

    /** Interrupts whatever runs, and waits a few seconds for it to end. */
    @Override
    void close();

    default <T> Task<T> start(String name, Supplier<T> work) {
        Task<T> task = new Task<>(work);
        execute(name, task::run);
        return task;
    }

    default long nanosAfter(Duration time) {
        return nanos() + time.toNanos();
    }

    default boolean hasPassed(long nanos) {
        return nanos() - nanos >= 0;
    }
}
