package io.penstock.model.time;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Work that a {@link Scheduler} runs once. */
public final class Task<T> {
    private final Supplier<T> work;
    private final CompletableFuture<T> outcome = new CompletableFuture<>();
    private @Nullable Thread thread;
    private boolean cancelled;

    Task(Supplier<T> work) {
        this.work = work;
    }

    /** Completes only once the work has ended, even if it was cancelled. */
    public CompletableFuture<T> outcome() {
        return outcome;
    }

    public boolean isDone() {
        return outcome.isDone();
    }

    /** For a task that is done. Throws what the work threw. */
    public T result() {
        try {
            return outcome.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        }
    }

    /** Interrupts the work, or keeps it from starting. */
    public synchronized void cancel() {
        cancelled = true;
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** Cancels the work, and has what it used released when it has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody wants the outcome any more.
    public void abandon(Runnable release) {
        cancel();
        outcome.whenComplete((result, failure) -> release.run());
    }

    void run() {
        try {
            enter();
            T result;
            try {
                result = work.get();
            } finally {
                leave();
            }
            outcome.complete(result);
        } catch (RuntimeException | Error e) {
            outcome.completeExceptionally(e);
        }
    }

    private synchronized void enter() {
        if (cancelled) {
            throw new CancellationException();
        }
        thread = Thread.currentThread();
    }

    private synchronized void leave() {
        thread = null;
    }
}
