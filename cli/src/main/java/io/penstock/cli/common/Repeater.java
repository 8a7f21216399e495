package io.penstock.cli.common;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does some work again and again on a thread of its own, which does not keep the process alive. */
public final class Repeater implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Repeater.class);

    private final ScheduledExecutorService thread;

    @SuppressWarnings("FutureReturnValueIgnored") // The work's failures are logged.
    public Repeater(String name, Duration delay, Duration pause, Runnable work) {
        thread = Executors.newSingleThreadScheduledExecutor(daemons(name));
        thread.scheduleWithFixedDelay(
                () -> {
                    try {
                        work.run();
                    } catch (RuntimeException e) {
                        LOG.warn("A turn of {} has failed", name, e);
                    }
                },
                delay.toMillis(),
                pause.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    public static ThreadFactory daemons(String name) {
        return new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build();
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
