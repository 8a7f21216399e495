package io.penstock.tests.benchmark;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** One contender's turn: a copy, a stop, a backlog and a catch-up, with the target checked after both phases. */
record Trial(Workload workload, Database target, Path folder) {
    static final Duration PHASE_TIMEOUT = Duration.ofMinutes(30);

    /** A phase's length from the first write in the target to the last, and from the command to the last. */
    record Timing(Duration writing, Duration wall) {}

    record Result(Optional<Timing> copy, Timing catchUp) {}

    Result run(Replicator contender) throws Exception {
        System.err.println("  loading the source");
        workload.load();
        Timing copy = copy(contender);
        System.err.println("  writing the backlog");
        workload.writeBacklog();
        return new Result(Optional.of(copy), catchUp(contender));
    }

    Timing copy(Replicator contender) throws Exception {
        contender.prepare(this);
        return runPhase("copy", contender, (watch, running) -> {
            // Once a logged change arrives, nothing of the copy is left to spill into the catch-up.
            watch.awaitKey(workload.writeMarker(), running);
        });
    }

    Timing catchUp(Replicator contender) throws Exception {
        target.execute("VACUUM ANALYZE", "CHECKPOINT");
        return runPhase("catch-up", contender, (watch, running) -> {});
    }

    void createTargetTable() throws SQLException {
        target.execute("CREATE TABLE %s (%s)".formatted(workload.table(), workload.targetColumns()));
    }

    private Timing runPhase(String phase, Replicator contender, BeforeStop beforeStop) throws Exception {
        try (TargetWatch watch = new TargetWatch(workload, target)) {
            long commandNanos = System.nanoTime();
            try (Running running = contender.start(this)) {
                long firstNanos = watch.awaitFirstWrite(running);
                long lastNanos = watch.awaitLastWrite(running);
                // While the contender still runs, so that what it flushes as it stops cannot hide an early finish.
                long rows = Contents.requireEqual(workload, target);
                beforeStop.run(watch, running);
                running.stop();
                Timing timing = new Timing(
                        Duration.ofNanos(lastNanos - firstNanos), Duration.ofNanos(lastNanos - commandNanos));
                System.err.printf(
                        "  %s: %d ms; all %d target rows match%n",
                        phase, timing.writing().toMillis(), rows);
                return timing;
            }
        }
    }

    private interface BeforeStop {
        void run(TargetWatch watch, Running running) throws SQLException;
    }
}
