package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.TargetSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the connection of one step of a start for the next: a claim's for the copy, and a fence's for the log. A login, with the
 * server's cold caches after it, costs more than any of those steps, and a job can have a thousand targets.
 */
final class SpareConnections {
    private static final Duration LIFETIME = Duration.ofSeconds(15);
    private static final int PING_SECONDS = 2;

    // The class's lock guards the spares. Each target has one at most, and the oldest comes first.
    private static final Map<TargetSettings, Spare> SPARES = new LinkedHashMap<>();
    private static boolean sweeping;

    private record Spare(Session session, Deadline expiry) {}

    private SpareConnections() {}

    /** Takes the session over. It must be under autocommit, hold no lock, and never have been a writer's. */
    static void keep(TargetSettings target, Session session) {
        Spare older;
        synchronized (SpareConnections.class) {
            older = SPARES.remove(target);
            SPARES.put(target, new Spare(session, Deadline.after(LIFETIME)));
            if (!sweeping) {
                Thread sweeper = new Thread(SpareConnections::sweep, "penstock-spare-connections");
                sweeper.setDaemon(true);
                sweeper.start();
                sweeping = true;
            }
        }
        if (older != null) {
            older.session().close();
        }
    }

    /** Returns empty unless the target has one that still answers. */
    static Optional<Session> take(TargetSettings target) {
        Spare spare;
        synchronized (SpareConnections.class) {
            spare = SPARES.remove(target);
            if (SPARES.isEmpty()) {
                SpareConnections.class.notifyAll();
            }
        }
        if (spare == null) {
            return Optional.empty();
        } else if (!spare.session()
                .handTo(
                        "use a connection again",
                        () -> spare.session().connection().isValid(PING_SECONDS))) {
            spare.session().close();
            return Optional.empty();
        }
        return Optional.of(spare.session());
    }

    /** The sweeping thread ends as soon as no spare is left, so that it does not outlive the job. */
    private static void sweep() {
        for (Spare expired = awaitExpired(); expired != null; expired = awaitExpired()) {
            expired.session().close();
        }
    }

    private static synchronized @Nullable Spare awaitExpired() {
        boolean interrupted = false;
        while (!SPARES.isEmpty()) {
            Map.Entry<TargetSettings, Spare> oldest =
                    SPARES.entrySet().iterator().next();
            if (interrupted || oldest.getValue().expiry().hasPassed()) {
                return SPARES.remove(oldest.getKey());
            }
            try {
                SpareConnections.class.wait(1000);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        sweeping = false;
        return null;
    }
}
