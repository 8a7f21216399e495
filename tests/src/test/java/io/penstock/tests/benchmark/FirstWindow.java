package io.penstock.tests.benchmark;

import io.penstock.backup.ObjectNames;
import io.penstock.tests.benchmark.Penstock.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import org.awaitility.Awaitility;

/** Runs a pipeline that has only a backup, until that holds the whole copy. */
final class FirstWindow {
    private FirstWindow() {}

    /** Returns the backup's directory. */
    static Path take(Workload workload, Path folder) throws Exception {
        // The pipeline file names no target, so the source only fills the place of one.
        Trial trial = new Trial(workload, workload.source(), folder);
        Penstock penstock = new Penstock("benchmark", Output.BACKUP);
        penstock.prepare(trial);
        Path backup = Penstock.backupOf(trial);
        try (Running running = penstock.start(trial)) {
            Awaitility.await("the backup's first manifest")
                    .pollInSameThread()
                    .atMost(Trial.PHASE_TIMEOUT)
                    .until(() -> {
                        running.checkAlive();
                        return Files.exists(backup.resolve(ObjectNames.WINDOWS).resolve("0000000000.json"));
                    });
            running.stop();
        }
        return backup;
    }
}
