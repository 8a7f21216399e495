package io.penstock.tests.flinkcdc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.FlinkLibraries;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs the test job of {@code sources/flink-cdc} in a JVM of its own: the built jars, on the libraries of a stock Flink. */
final class CdcJob implements AutoCloseable {
    private static final Path MODULE = Cli.HOME.resolve("sources/flink-cdc/target");

    private final Path folder;
    private final List<CdcStream> streams;
    private Cli process;

    CdcJob(Path folder, CdcStream... streams) {
        this.folder = folder;
        this.streams = List.of(streams);
    }

    /** Kills the job if it runs, and starts it from its newest checkpoint if it has one. */
    CdcJob start(int parallelism, String... moreOptions) throws IOException {
        kill();
        Map<String, String> options = new HashMap<>(Map.of(
                "parallelism.default",
                String.valueOf(parallelism),
                "execution.checkpointing.interval",
                "500ms",
                "execution.checkpointing.dir",
                folder.resolve("checkpoints").toUri().toString(),
                "execution.checkpointing.num-retained",
                "3",
                // Or a job that fails would take its checkpoints with it.
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION",
                "restart-strategy.type",
                "none",
                "rest.bind-address",
                Ports.LOOPBACK,
                "jobmanager.bind-host",
                Ports.LOOPBACK,
                "taskmanager.bind-host",
                Ports.LOOPBACK));
        checkpoints().stream()
                .reduce((older, newer) -> newer)
                .ifPresent(newest -> options.put(
                        "execution.state-recovery.path", newest.toUri().toString()));
        Arrays.stream(moreOptions)
                .map(option -> option.split("="))
                .forEach(option -> options.put(option[0], option[1]));
        Path description = folder.resolve("job.json");
        new ObjectMapper()
                .writeValue(
                        description.toFile(),
                        Map.of(
                                "flink",
                                options,
                                "streams",
                                streams.stream().map(CdcStream::description).toList()));
        process = Cli.startProgram(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                Map.of(),
                "-Xmx768m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                "-Dorg.apache.logging.log4j.level=WARN",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                classPath(),
                "io.penstock.flinkcdc.ChangesToFile",
                description);
        return this;
    }

    void awaitEqualToSource() {
        try {
            Wait.patiently("the streams equal their sources")
                    .pollInterval(Duration.ofMillis(250))
                    .failFast("the job has ended", () -> process.output().contains("Exception in thread \"main\""))
                    .untilAsserted(() -> {
                        for (CdcStream stream : streams) {
                            stream.assertEqualToSource();
                        }
                    });
        } catch (RuntimeException e) {
            throw new AssertionError(process.output(), e);
        }
    }

    /** Waits for one that began after this call. */
    void awaitCheckpoint() throws IOException {
        Set<Path> seen = new HashSet<>(checkpoints());
        int target = seen.size() + 2;
        process.awaitWhileRunning("two checkpoints", () -> seen.addAll(checkpoints()) && seen.size() >= target);
    }

    /** What the job printed before it ended. */
    String awaitFailure() {
        Cli.Result result = process.awaitExit();
        assertThat(result.exitCode()).as(result.output()).isNotZero();
        return result.output();
    }

    void kill() {
        if (process != null) {
            process.close();
            process = null;
        }
    }

    @Override
    public void close() {
        kill();
        streams.forEach(stream -> stream.database().release());
    }

    /** The complete ones, oldest first. A restored job goes on with their numbers. */
    private List<Path> checkpoints() {
        List<Path> complete = new ArrayList<>();
        for (File job : children(folder.resolve("checkpoints").toFile())) {
            children(job).stream()
                    .filter(checkpoint -> new File(checkpoint, "_metadata").exists())
                    .map(File::toPath)
                    .forEach(complete::add);
        }
        complete.sort(Comparator.comparing(
                checkpoint -> Long.valueOf(checkpoint.getFileName().toString().replace("chk-", ""))));
        return complete;
    }

    private static List<File> children(File parent) {
        File[] children = parent.listFiles();
        return children == null ? List.of() : List.of(children);
    }

    /** Flink CDC replaces some of Debezium's classes, so its jars come first. A connector that no stream uses is left out. */
    private String classPath() throws IOException {
        List<Path> resolved = Arrays.stream(
                        Files.readString(MODULE.resolve("class-path")).split(File.pathSeparator))
                .map(Path::of)
                .toList();
        Predicate<Path> ofFlinkCdc = named("flink-.*(cdc|debezium|guava-31).*");
        Predicate<Path> unused = jar -> Stream.of("mysql", "postgres")
                .anyMatch(engine -> named(".*" + engine + ".*").test(jar)
                        && streams.stream().noneMatch(stream -> stream.engine().equals(engine)));
        return Stream.of(
                        Stream.of(MODULE.resolve("test-classes"), MODULE.resolve("penstock-flink-cdc.jar")),
                        resolved.stream().filter(ofFlinkCdc),
                        FlinkLibraries.withPenstock().stream(),
                        resolved.stream().filter(named("flink-.*").negate()))
                .flatMap(jars -> jars)
                .filter(unused.negate())
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
    }

    private static Predicate<Path> named(String pattern) {
        return jar -> jar.getFileName().toString().matches(pattern);
    }
}
