package io.penstock.cli.status;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A question to a server, on a thread of its own: the report must come out even if that server hangs or is away. */
final class Probe<T> {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final String server;
    private final FutureTask<T> task;
    private final long endNanos = System.nanoTime() + PATIENCE.toNanos();
    private @Nullable PenstockException failure;

    /** The server is named as in a sentence. */
    Probe(String server, Supplier<T> question) {
        this.server = server;
        this.task = new FutureTask<>(question::get);
        Thread thread = new Thread(task, "penstock-status");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns nothing if there is a failure instead. */
    Optional<T> answer() throws InterruptedException {
        try {
            return failure != null
                    ? Optional.empty()
                    : Optional.of(task.get(endNanos - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException e) {
            failure = PenstockException.findIn(e).orElseThrow(() -> new IllegalStateException(e.getCause()));
        } catch (TimeoutException e) {
            task.cancel(true);
            failure = new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot ask %s: it has not answered in %d seconds. Check its load, its locks and the network."
                            .formatted(server, PATIENCE.toSeconds()));
        }
        return Optional.empty();
    }

    /** The failure is known once the answer has been asked for. */
    Optional<PenstockException> failure() {
        return Optional.ofNullable(failure);
    }
}
