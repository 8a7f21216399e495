package io.penstock.sinks.target;

import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.sinks.destination.SinkContext;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Does one write at a time on another thread, so that the next batch is gathered while the target works on this one. */
final class WriteBehind implements AutoCloseable {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(10);
    private static final Duration LONGEST = Duration.ofDays(365);

    private final Scheduler scheduler;
    private final Duration patience;
    private @Nullable Task<?> write;

    WriteBehind(SinkContext context) {
        this.scheduler = context.scheduler();
        this.patience = Objects.requireNonNullElse(context.patience(), LONGEST);
    }

    /** Waits for the last write first. */
    void start(Runnable next) {
        await();
        write = scheduler.start("penstock-target", () -> {
            next.run();
            return true;
        });
    }

    /** Throws the last write's failure, if it has had one. */
    boolean isBusy() {
        if (write != null && write.isDone()) {
            await();
        }
        return write != null;
    }

    /** Throws the write's failure. Every call on a server has its own time limit. */
    void await() {
        if (write != null && !scheduler.await(write.outcome(), patience)) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot write to the target: it has not answered for %s. Check its server."
                            .formatted(Counts.of(patience.toSeconds(), "second")));
        } else if (write != null) {
            write.result();
            write = null;
        }
    }

    /** Breaks off the write that is under way. */
    @Override
    public void close() {
        if (write != null) {
            write.cancel();
            if (!Thread.currentThread().isInterrupted()) {
                scheduler.await(write.outcome(), CLOSE_PATIENCE);
            }
        }
    }
}
