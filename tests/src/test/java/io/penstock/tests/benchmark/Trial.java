package io.penstock.tests.benchmark;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** One contender's turn: a copy, a stop, a backlog and a catch-up, with the target checked after both phases. */
record Trial(Workload workload, Database target, Database targetForContender, Path folder) {
    static final Duration PHASE_TIMEOUT = Duration.ofMinutes(30);

    /** A phase's length from the first write in the target to the last, and from the command to the last. */
    record Timing(Duration writing, Duration wall, Optional<Running.Usage> usage, CpuTimes cpu) {}

    Trial(Workload workload, Database target, Path folder) {
        this(workload, target, target, folder);
    }

    /** The first scope's target is the trial's own, and the others are beside it. */
    Database targetOf(int scope) {
        return scope == 0 ? target : target.sibling(target.name() + "_" + scope);
    }

    List<Slice> slices() {
        return IntStream.range(0, workload.filters().size())
                .boxed()
                .flatMap(scope -> workload.tables().stream()
                        .map(table -> new Slice(
                                table,
                                workload.conditionOf(table, workload.filters().get(scope)),
                                targetOf(scope))))
                .toList();
    }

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
        for (int scope = 1; scope < workload.filters().size(); scope++) {
            target.execute("CREATE DATABASE " + targetOf(scope).name());
        }
        contender.prepare(this);
        return runPhase("copy", contender, (watch, running) -> {
            // Once a logged change arrives, nothing of the copy is left to spill into the catch-up.
            watch.awaitKey(workload.writeMarker(), running);
        });
    }

    Timing catchUp(Replicator contender) throws Exception {
        settleTargets();
        return runPhase("catch-up", contender, (watch, running) -> {});
    }

    /** Does the targets' upkeep now, so that it lands on nobody's clock. */
    void settleTargets() throws SQLException {
        if (target.isPostgres()) {
            for (int scope = 0; scope < workload.filters().size(); scope++) {
                targetOf(scope).execute("VACUUM ANALYZE");
            }
            target.execute("CHECKPOINT");
        }
    }

    /** Returns the number of rows in the targets, or throws at the first that is wrong. */
    long requireEqual() throws SQLException {
        return requireEqual(Set.of());
    }

    private long requireEqual(Set<String> masked) throws SQLException {
        long rows = 0;
        for (Slice slice : slices()) {
            rows += Contents.requireEqual(workload, slice, masked);
        }
        return rows;
    }

    void createTargetTable() throws SQLException {
        for (String table : workload.tables()) {
            target.execute("CREATE TABLE %s (%s)"
                    .formatted(
                            table,
                            workload.targetColumns()
                                    .replace("timestamp", target.isPostgres() ? "timestamp" : "datetime")));
        }
    }

    private Timing runPhase(String phase, Replicator contender, BeforeStop beforeStop) throws Exception {
        try (TargetWatch watch = new TargetWatch(workload, slices())) {
            CpuTimes.Meter meter = CpuTimes.Meter.between(workload.source(), target);
            long commandNanos = System.nanoTime();
            try (Running running = contender.start(this)) {
                long firstNanos = watch.awaitFirstWrite(running);
                CpuTimes before = meter.read(running.pid());
                long lastNanos = watch.awaitLastWrite(running);
                CpuTimes cpu = meter.read(running.pid()).since(before);
                Optional<Running.Usage> usage = running.usage();
                // While the contender still runs, so that what it flushes as it stops cannot hide an early finish.
                long rows = requireEqual(contender.maskedColumns());
                beforeStop.run(watch, running);
                running.stop();
                Timing timing = new Timing(
                        Duration.ofNanos(lastNanos - firstNanos),
                        Duration.ofNanos(lastNanos - commandNanos),
                        usage,
                        cpu);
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
