package io.penstock.sources.reader;

import io.penstock.model.stream.Element;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.split.Failures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The bounded queue between a reader's own threads and its task's thread. */
final class Handover implements AutoCloseable {
    private static final int CAPACITY = 3;
    private static final Duration WAIT = Duration.ofMillis(200);

    /** Something that has been taken in whole, to be emitted between two checkpoint barriers. */
    record Delivery(Consumer<Consumer<Element>> emission, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    private final Scheduler scheduler;
    private final Deque<Delivery> deliveries = new ArrayDeque<>();
    private CompletableFuture<Void> available = new CompletableFuture<>();
    private CompletableFuture<Void> room = new CompletableFuture<>();
    private @Nullable Throwable failure;

    Handover(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Runs the step again and again on a thread of its own. If it fails, so does the next poll. */
    @SuppressWarnings("FutureReturnValueIgnored") // The failure is kept for the next poll.
    void start(String name, Runnable step, Runnable end) {
        scheduler.repeat(name, step, end).whenComplete((never, cause) -> fail(cause));
    }

    /** Returns false if there has been no room for a fraction of a second, which is the backpressure. */
    boolean offer(Delivery delivery) {
        CompletableFuture<Void> full = tryAdd(delivery);
        return full == null || (scheduler.await(full, WAIT) && tryAdd(delivery) == null);
    }

    synchronized @Nullable Delivery poll() {
        if (failure != null) {
            throw Failures.forFlink(failure);
        }
        room.complete(null);
        return deliveries.poll();
    }

    synchronized CompletableFuture<Void> whenAvailable() {
        if (!deliveries.isEmpty() || failure != null) {
            return CompletableFuture.completedFuture(null);
        }
        if (available.isDone()) {
            available = new CompletableFuture<>();
        }
        return available;
    }

    synchronized boolean hasFailed() {
        return failure != null;
    }

    @Override
    public synchronized void close() {
        deliveries.forEach(Delivery::close);
    }

    /** Returns null, or else what completes when there may be room. */
    private synchronized @Nullable CompletableFuture<Void> tryAdd(Delivery delivery) {
        if (deliveries.size() < CAPACITY) {
            deliveries.add(delivery);
            available.complete(null);
            return null;
        }
        if (room.isDone()) {
            room = new CompletableFuture<>();
        }
        return room;
    }

    private synchronized void fail(Throwable cause) {
        failure = failure == null ? cause : failure;
        available.complete(null);
    }
}
