package io.penstock.tests.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The one way in which tests wait. */
public final class Wait {
    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("penstock.wait", 180));

    /** A look can cost as much processor time as the work that it waits for, so a long wait looks less often. */
    private static final long LONGEST_PAUSE_MILLIS = 120;

    private Wait() {}

    public static void until(String what, Callable<Boolean> condition) {
        patiently(what).until(condition);
    }

    public static ConditionFactory patiently(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval((looks, last) -> Duration.ofMillis(Math.min(20 + 5L * looks, LONGEST_PAUSE_MILLIS)))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
