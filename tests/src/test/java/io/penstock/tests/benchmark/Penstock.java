package io.penstock.tests.benchmark;

import static java.util.stream.Collectors.joining;

import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.tests.benchmark.JvmProcess.StopBy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Penstock as a user runs it: default settings, the default replica identity, and no table in the target. */
final class Penstock implements Replicator {
    static final String NAME = "penstock";
    static final String RELEASE = "release";

    private static final Pattern MASK = Pattern.compile("(\\w+): (?:hash|email|scramble|shift-date)\\b");

    enum Output {
        TARGET,
        TARGET_AND_BACKUP,
        BACKUP
    }

    private final String pipeline;
    private final Output output;
    private final Path home;
    // A table that has no entry here has the workload's filter.
    private final Map<String, String> entries;

    Penstock() {
        this("benchmark", Output.TARGET);
    }

    /** Pipelines that share a source need different names. */
    Penstock(String pipeline, Output output) {
        this(pipeline, output, Map.of());
    }

    /** Takes the tables by those entries of a pipeline file. */
    Penstock(String pipeline, Output output, Map<String, String> entries) {
        this(pipeline, output, Benchmark.HOME, entries);
    }

    /** Another build of it, in that checkout. */
    static Penstock release(Path home) {
        return new Penstock(RELEASE, Output.TARGET, home, Map.of());
    }

    private Penstock(String pipeline, Output output, Path home, Map<String, String> entries) {
        this.entries = entries;
        this.home = home;
        this.pipeline = pipeline;
        this.output = output;
    }

    static ProcessBuilder command(String... arguments) {
        return command(Benchmark.HOME, arguments);
    }

    private static ProcessBuilder command(Path home, String... arguments) {
        ProcessBuilder builder =
                new ProcessBuilder(home.resolve("penstock").toAbsolutePath().toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("PENSTOCK_NO_BUILD", "1");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));

        return builder;
    }

    static Path backupOf(Trial trial) {
        return trial.folder().resolve("backup");
    }

    @Override
    public String name() {
        return pipeline.equals(RELEASE) ? RELEASE : NAME;
    }

    @Override
    public Set<String> maskedColumns() {
        return entries.values().stream()
                .flatMap(entry -> MASK.matcher(entry).results())
                .map(mask -> mask.group(1))
                .collect(Collectors.toSet());
    }

    @Override
    public void prepare(Trial trial) throws IOException {
        Workload workload = trial.workload();
        StringBuilder file = new StringBuilder("name: %s\nsource:\n  url: %s\n"
                .formatted(pipeline, workload.source().url()));
        List<String> filters = workload.filters();
        if (filters.size() == 1) {
            file.append(scope(trial, filters.get(0), trial.targetForContender()));
        } else {
            file.append("scopes:\n");
            IntStream.range(0, filters.size())
                    .forEach(tenant -> file.append("  t%d:\n".formatted(tenant))
                            .append(scope(trial, filters.get(tenant), trial.targetOf(tenant))
                                    .indent(4)));
        }
        if (!maskedColumns().isEmpty()) {
            file.append("masking: {key: a key for the benchmark alone}\n");
        }
        Files.writeString(pipelineFile(trial), file);
    }

    /** For all tables that a pattern matches. */
    void prepare(Trial trial, String pattern) throws IOException {
        prepare(trial);
        Files.writeString(
                pipelineFile(trial),
                Files.readString(pipelineFile(trial))
                        .replace("  " + trial.workload().table() + ": ", "  " + pattern + ": "));
    }

    private String scope(Trial trial, String filter, Database target) {
        return trial.workload().tables().stream()
                        .map(table -> "  %s: %s\n"
                                .formatted(
                                        table,
                                        entries.getOrDefault(table, filter.equals(Variant.EVERY_ROW) ? "" : filter)))
                        .collect(joining("", "tables:\n", ""))
                + (output == Output.BACKUP ? "" : "target:\n  url: " + target.url() + "\n")
                + (output == Output.TARGET ? "" : "backup:\n  path: " + backupOf(trial) + "\n");
    }

    @Override
    public Running start(Trial trial) throws IOException {
        ProcessBuilder builder = command(
                home,
                "run",
                pipelineFile(trial).toString(),
                "--state-dir",
                stateOf(trial).toString());
        return new JvmProcess(name(), builder.directory(trial.folder().toFile()), StopBy.SIGTERM);
    }

    static Path stateOf(Trial trial) {
        return trial.folder().resolve("state");
    }

    /** Returns the size of the savepoint that a stop has left. */
    static long savedBytes(Trial trial) throws IOException {
        return bytesIn(new StateDirectory(stateOf(trial)).newestSnapshot().orElseThrow());
    }

    static long backupBytes(Trial trial) throws IOException {
        return bytesIn(backupOf(trial));
    }

    private static long bytesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    static Path pipelineFile(Trial trial) {
        return trial.folder().resolve("pipeline.yaml");
    }
}
