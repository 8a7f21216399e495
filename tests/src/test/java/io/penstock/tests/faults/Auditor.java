package io.penstock.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Load;
import io.penstock.tests.support.TestDatabase;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Reads one copy all the time. It may never hold another region's row, and while it is live its books must balance. */
final class Auditor implements AutoCloseable {
    private static final String LOOK = """
            SELECT concat_ws(' ', phase,
                (SELECT coalesce(sum(amount), 0) FROM accounts) + (SELECT coalesce(sum(amount), 0) FROM ledger),
                (SELECT count(*) FROM accounts WHERE r <> '%1$s') + (SELECT count(*) FROM ledger WHERE r <> '%1$s'), log_position)
            FROM penstock.progress""";

    private final TestDatabase copy;
    private final Load load;
    private final AtomicLong liveLooks = new AtomicLong();
    private volatile String violation;

    Auditor(TestDatabase copy, String region) {
        this.copy = copy;
        this.load = new Load(this::look, Duration.ofMillis(50), any -> LOOK.formatted(region));
    }

    long liveLooks() {
        return liveLooks.get();
    }

    void requireNoViolation() {
        assertThat(violation)
                .as(
                        "a look at %s: its phase, balance, foreign rows and position",
                        copy.url().replaceFirst(".*/", ""))
                .isNull();
    }

    @Override
    public void close() {
        load.close();
    }

    private void look(String query) {
        try {
            for (String seen : copy.query(query)) {
                String[] words = seen.split(" ");
                liveLooks.addAndGet(words[0].equals("live") ? 1 : 0);
                if (!words[2].equals("0") || (words[0].equals("live") && !words[1].equals("0"))) {
                    violation = seen;
                }
            }
        } catch (IllegalStateException awayOrNotYetMade) {
            copy.disconnect();
        }
    }
}
