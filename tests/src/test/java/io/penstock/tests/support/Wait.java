package io.penstock.tests.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The one way in which tests wait. */
public final class Wait {
    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("penstock.wait", 180));

    private Wait() {}

    public static void until(String what, Callable<Boolean> condition) {
        patiently(what).until(condition);
    }

    public static ConditionFactory patiently(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
