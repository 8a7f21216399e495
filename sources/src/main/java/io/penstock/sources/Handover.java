package io.penstock.sources;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The bounded queue between a reader's fetch threads and its task thread. */
final class Handover {
    private static final int CAPACITY = 3;
    private static final long WAIT_MILLIS = 200;

    private final BlockingQueue<Delivery> deliveries = new ArrayBlockingQueue<>(CAPACITY);
    private final List<Thread> threads = new ArrayList<>();
    private CompletableFuture<Void> available = new CompletableFuture<>();
    private volatile @Nullable Throwable failure;

    @FunctionalInterface
    interface Fetcher {
        /** Runs until it is interrupted. */
        void fetch() throws InterruptedException;
    }

    void start(String name, Fetcher fetcher) {
        Thread thread = new Thread(
                () -> {
                    try {
                        fetcher.fetch();
                    } catch (InterruptedException closing) {
                        Thread.currentThread().interrupt();
                    }
                },
                name);
        thread.setUncaughtExceptionHandler((failed, cause) -> {
            failure = cause;
            signal();
        });
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    /** Waits for room, which is the backpressure, and runs {@code meanwhile} a few times a second. */
    void put(Delivery delivery, Runnable meanwhile) throws InterruptedException {
        while (!deliveries.offer(delivery, WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
            meanwhile.run();
        }
        signal();
    }

    @Nullable
    Delivery poll() {
        Throwable cause = failure;
        if (cause != null) {
            throw Failures.forFlink(cause);
        }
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

    void close(Duration patience) {
        threads.forEach(Thread::interrupt);
        try {
            for (Thread thread : threads) {
                thread.join(patience.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            deliveries.forEach(Delivery::close);
        }
    }

    private synchronized void signal() {
        available.complete(null);
    }
}
