package io.penstock.sinks.backup.window;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Task;
import io.penstock.sinks.destination.SinkContext;
import java.io.UncheckedIOException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs work that reads a whole chain, beside the chain's writer. Scopes take turns, since each such piece of work takes much of the heap. */
final class ChainWork {
    private static final Semaphore TURN = new Semaphore(1, true);

    private ChainWork() {}

    /** @param otherwise the result if the work is cancelled, or fails in a way that the listener is told of */
    static <T> Task<T> start(
            SinkContext context,
            String name,
            BackupAccess access,
            T otherwise,
            Function<Backup, T> work,
            Consumer<RuntimeException> failures) {
        return context.scheduler().start(name, () -> {
            try {
                TURN.acquire();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return otherwise;
            }
            try (Backup backup = access.open()) {
                return work.apply(backup);
            } catch (PenstockException | Damage | UncheckedIOException e) {
                failures.accept(e);
                return otherwise;
            } finally {
                TURN.release();
            }
        });
    }
}
