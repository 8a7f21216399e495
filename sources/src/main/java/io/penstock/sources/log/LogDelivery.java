package io.penstock.sources.log;

import io.penstock.model.stream.SpillQueue;
import io.penstock.sources.state.LogState;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the log's thread has taken in whole, for the task's thread to emit between two checkpoint barriers. */
public final class LogDelivery implements AutoCloseable {
    final LogState after;
    final Consumer<LogEmitter> emission;
    private final @Nullable SpillQueue held;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /** @param held is closed with it */
    LogDelivery(LogState after, Consumer<LogEmitter> emission, @Nullable SpillQueue held) {
        this.after = after;
        this.emission = emission;
        this.held = held;
    }

    /** Returns a future that completes once the delivery has been emitted, or dropped. */
    CompletableFuture<Void> closed() {
        return closed;
    }

    @Override
    public void close() {
        closed.complete(null);
        if (held != null) {
            held.close();
        }
    }
}
