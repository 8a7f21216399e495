package io.penstock.tests.benchmark;

import java.nio.file.Path;
import java.time.Duration;

/**
 * The times of one restore whose result has been checked.
 *
 * @param checking of the chain, before anything is written
 * @param loading from the first write in the target to the last
 * @param wall of the whole command
 */
record Restore(Duration checking, Duration loading, Duration wall) {
    static Restore run(Path backup, Workload workload, Database target) throws Exception {
        try (TargetWatch watch = new TargetWatch(workload, target);
                RestoreProcess process = new RestoreProcess(backup, target)) {
            long firstNanos = watch.awaitFirstWrite(process);
            long lastNanos = watch.awaitLastWrite(process);
            process.stop();
            return new Restore(process.checking(), Duration.ofNanos(lastNanos - firstNanos), process.wall())
                    .checked("penstock restore", workload, target);
        }
    }

    Duration work() {
        return checking.plus(loading);
    }

    Restore checked(String program, Workload workload, Database target) throws Exception {
        long rows = Contents.requireEqual(workload, target);
        System.err.printf("  %s: %d ms; all %d target rows match%n", program, work().toMillis(), rows);
        return this;
    }
}
