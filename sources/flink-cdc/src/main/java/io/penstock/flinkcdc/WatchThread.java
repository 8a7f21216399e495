package io.penstock.flinkcdc;

import io.penstock.flinkcdc.watch.SourceWatch;
import io.penstock.model.error.PenstockException;
import java.nio.file.Path;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** Runs a {@link SourceWatch} off the task's thread, which takes up its notes and its failure. */
final class WatchThread implements AutoCloseable {
    private static final long CLOSE_WAIT_MILLIS = 5000;

    private final Thread thread;
    private volatile String notes;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    WatchThread(SourceWatch.Opener opener, String notes, Path spillDirectory) {
        this.notes = notes;
        this.thread = new Thread(() -> run(opener, spillDirectory), "penstock-source-watch");
        thread.setDaemon(true);
        thread.start();
    }

    /** The notes never pass a change that stopped the watch, so a restored job meets it again. */
    String notes() {
        return notes;
    }

    void throwFailure() {
        Throwable found = failure;
        if (found instanceof PenstockException stop) {
            throw stop.code().retryable()
                    ? stop
                    : new SuppressRestartsException(stop.withRemedy(JudgeState.START_OVER));
        } else if (found != null) {
            throw new IllegalStateException("Cannot watch the source", found);
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(CLOSE_WAIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(SourceWatch.Opener opener, Path spillDirectory) {
        try (SourceWatch watch = opener.open(notes, spillDirectory)) {
            while (!closed) {
                notes = watch.watch();
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
    }
}
