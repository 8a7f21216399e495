package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.JvmProcess.StopBy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Penstock as a user runs it: default settings, the default replica identity, and no table in the target. */
final class Penstock implements Replicator {
    static final String NAME = "penstock";

    enum Output {
        TARGET,
        TARGET_AND_BACKUP,
        BACKUP
    }

    private final String pipeline;
    private final Output output;

    Penstock() {
        this("benchmark", Output.TARGET);
    }

    /** Pipelines that share a source need different names. */
    Penstock(String pipeline, Output output) {
        this.pipeline = pipeline;
        this.output = output;
    }

    static ProcessBuilder command(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Benchmark.HOME.resolve("penstock").toAbsolutePath().toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("PENSTOCK_NO_BUILD", "1");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // The caller's options stay, to allow profiling, but the heap comes last and so wins.
        builder.environment()
                .merge("PENSTOCK_JAVA_OPTS", "-Xmx" + JvmProcess.HEAP_MEGABYTES + "m", (a, b) -> a + " " + b);
        return builder;
    }

    static Path backupOf(Trial trial) {
        return trial.folder().resolve("backup");
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void prepare(Trial trial) throws IOException {
        Workload workload = trial.workload();
        String scope = """
                name: %s
                source:
                  url: %s
                tables:
                  %s: %s
                """.formatted(pipeline, workload.source().url(), workload.table(), workload.filter());
        String target = "target:\n  url: " + trial.target().url() + "\n";
        String backup = "backup:\n  path: " + backupOf(trial) + "\n";
        String outputs = switch (output) {
            case TARGET -> target;
            case TARGET_AND_BACKUP -> target + backup;
            case BACKUP -> backup;
        };
        Files.writeString(pipelineFile(trial), scope + outputs);
    }

    @Override
    public Running start(Trial trial) throws IOException {
        ProcessBuilder builder = command(
                "run",
                pipelineFile(trial).toString(),
                "--state-dir",
                trial.folder().resolve("state").toString());
        return new JvmProcess(NAME, builder.directory(trial.folder().toFile()), StopBy.SIGTERM);
    }

    private static Path pipelineFile(Trial trial) {
        return trial.folder().resolve("pipeline.yaml");
    }
}
