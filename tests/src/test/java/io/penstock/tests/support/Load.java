package io.penstock.tests.support;

import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Runs one statement after another on a thread of its own, until it is closed. */
public final class Load implements AutoCloseable {
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final CompletableFuture<Void> work;

    /** The statements come by their number. */
    public Load(Consumer<String> database, Duration pace, IntFunction<String> statements) {
        work = CompletableFuture.runAsync(
                () -> {
                    for (int number = 0; open.get(); number++) {
                        database.accept(statements.apply(number));
                        Deadline.rest(pace);
                    }
                },
                task -> new Thread(task, "load").start());
    }

    @Override
    public void close() {
        open.set(false);
        work.join();
    }
}
