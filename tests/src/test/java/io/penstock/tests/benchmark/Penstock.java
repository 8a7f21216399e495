package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.JvmProcess.StopBy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Penstock as a user runs it: default settings, the default replica identity, and no table in the target. */
final class Penstock implements Replicator {
    static final String NAME = "penstock";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void prepare(Trial trial) throws IOException {
        Workload workload = trial.workload();
        Files.writeString(pipelineFile(trial), """
                name: benchmark
                source:
                  url: %s
                tables:
                  %s: %s
                target:
                  url: %s
                """.formatted(
                        workload.source().url(),
                        workload.table(),
                        workload.filter(),
                        trial.target().url()));
    }

    @Override
    public Running start(Trial trial) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Benchmark.HOME.resolve("penstock").toAbsolutePath().toString(),
                "run",
                pipelineFile(trial).toString(),
                "--state-dir",
                trial.folder().resolve("state").toString());
        builder.environment().put("PENSTOCK_NO_BUILD", "1");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // The caller's options stay, to allow profiling, but the heap comes last and so wins.
        builder.environment()
                .merge("PENSTOCK_JAVA_OPTS", "-Xmx" + JvmProcess.HEAP_MEGABYTES + "m", (a, b) -> a + " " + b);
        return new JvmProcess(NAME, builder.directory(trial.folder().toFile()), StopBy.SIGTERM);
    }

    private static Path pipelineFile(Trial trial) {
        return trial.folder().resolve("pipeline.yaml");
    }
}
