package io.penstock.model.time;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The machine's clock, and a pool of daemon threads that grows with the work. Each caller has few tasks at a time. */
public final class ThreadScheduler implements Scheduler {
    private static final long CLOSE_SECONDS = 10;

    private final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        return thread;
    });

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public long epochMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public void execute(String name, Runnable work) {
        try {
            threads.execute(() -> {
                Thread.currentThread().setName(name);
                work.run();
            });
        } catch (RejectedExecutionException e) {
            throw stopping(e);
        }
    }

    @Override
    public CompletableFuture<Void> repeat(String name, Runnable step, Runnable end) {
        CompletableFuture<Void> failure = new CompletableFuture<>();
        execute(name, () -> {
            try {
                while (!threads.isShutdown()) {
                    step.run();
                }
            } catch (RuntimeException | Error e) {
                failure.completeExceptionally(e);
            } finally {
                end.run();
            }
        });
        return failure;
    }

    @Override
    public boolean await(CompletableFuture<?> future, Duration limit) {
        try {
            future.get(limit.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | CancellationException e) {
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopping(e);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        try {
            threads.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static PenstockException stopping(Exception cause) {
        return new PenstockException(ErrorCode.UNREACHABLE, "Interrupted while waiting for a server.", cause);
    }
}
