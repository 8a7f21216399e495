package io.penstock.sinks;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Does one write at a time on a thread of its own, so that the next batch is gathered while the target works on this one. */
final class WriteBehind implements AutoCloseable {
    private static final long IDLE_SECONDS = 10;
    private static final long CLOSE_SECONDS = 10;

    // Its queue never holds more than one write.
    private final ExecutorService thread =
            new ThreadPoolExecutor(0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
                Thread daemon = new Thread(work, "penstock-target");
                daemon.setDaemon(true);
                return daemon;
            });
    private @Nullable Future<?> write;

    /** Waits for the last one first. */
    void start(Runnable next) {
        await();
        write = thread.submit(next);
    }

    /** Throws the last write's failure, if it has had one. */
    boolean isBusy() {
        if (write != null && write.isDone()) {
            await();
        }
        return write != null;
    }

    /** Likewise. Every call on a server has its own time limit. */
    void await() {
        try {
            if (write != null) {
                write.get();
                write = null;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(ErrorCode.UNREACHABLE, "Interrupted while waiting for the target.", e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        }
    }

    /** Breaks off the write that is under way. */
    @Override
    public void close() {
        thread.shutdownNow();
        try {
            thread.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
