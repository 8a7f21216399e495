package io.penstock.cli.common;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;

/** A shutdown hook would race with Flink's own, which delete the files that a last savepoint needs. So we take the signals. */
public final class Signals {
    private static final int SECONDS_AFTER_FIRST = 20;
    private static final int SECONDS_AFTER_SECOND = 5;

    private Signals() {}

    /**
     * For a command that a server can hold up where no stop is looked for, as in its first checks. It is given a little
     * longer than a job's last savepoint, or only a moment after a second signal. Then the process ends as if killed.
     *
     * @param lastWords gives the exit code
     */
    public static void onTermination(Runnable action, IntSupplier lastWords) {
        AtomicBoolean signalled = new AtomicBoolean();
        onTermination(() -> {
            CompletableFuture.delayedExecutor(
                            signalled.getAndSet(true) ? SECONDS_AFTER_SECOND : SECONDS_AFTER_FIRST, TimeUnit.SECONDS)
                    .execute(() -> Runtime.getRuntime().halt(lastWords.getAsInt()));
            action.run();
        });
    }

    /** Reflection keeps the compiler from warning of sun.misc.Signal, which every JDK exports for this use. */
    public static void onTermination(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run =
                    MethodHandles.publicLookup().findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
            Object proxy = MethodHandleProxies.asInterfaceInstance(
                    handler, MethodHandles.dropArguments(run.bindTo(action), 0, signal));
            for (String name : List.of("TERM", "INT")) {
                signal.getMethod("handle", signal, handler)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot handle signals on this JVM", e);
        }
    }
}
