package io.penstock.sources;

import io.penstock.model.Position;
import io.penstock.sources.engine.LogReader;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells the source what log it may discard after each checkpoint. The sinks have a say in that, and a backup's store can
 * be silent for minutes, so they are asked on another thread, one question at a time.
 */
final class LogRelease implements AutoCloseable {
    private static final Duration LAST_WAIT = Duration.ofSeconds(2);

    private final Function<Position, Optional<Position>> retainFrom;
    private final AtomicReference<@Nullable Position> checkpointed = new AtomicReference<>();
    // Used on the log's thread only.
    private @Nullable FutureTask<Optional<Position>> question;

    LogRelease(Function<Position, Optional<Position>> retainFrom) {
        this.retainFrom = retainFrom;
    }

    /** Called from the task thread, for a position that a completed checkpoint holds. */
    void checkpointed(Position position) {
        checkpointed.set(position);
    }

    /** Never waits. */
    void passOn(LogReader log) throws InterruptedException {
        if (question != null && question.isDone()) {
            passOnAnswer(log, Duration.ZERO);
        }
        if (checkpointed.get() != null) {
            ask();
        }
    }

    /** Waits for a moment, so that a run which ends with its first checkpoint still lets the source discard its log. */
    void passOnLast(LogReader log) throws InterruptedException {
        passOnAnswer(log, LAST_WAIT);
        if (question == null) {
            ask();
            passOnAnswer(log, LAST_WAIT);
        }
    }

    @Override
    public void close() {
        if (question != null) {
            question.cancel(true);
        }
    }

    private void ask() {
        Position position = question == null ? checkpointed.getAndSet(null) : null;
        if (position != null) {
            question = new FutureTask<>(() -> retainFrom.apply(position));
            Thread thread = new Thread(question, "penstock-log-release");
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void passOnAnswer(LogReader log, Duration patience) throws InterruptedException {
        if (question == null) {
            return;
        }
        try {
            Optional<Position> answer = question.get(patience.toMillis(), TimeUnit.MILLISECONDS);
            question = null;
            answer.ifPresent(log::confirm);
        } catch (TimeoutException e) {
            // The question stays open, and the source keeps its log.
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        }
    }
}
