package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.JvmProcess.StopBy;
import io.penstock.tests.servers.Commands;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Builds the peer in {@code tests/peers/flink-cdc}, and runs a script on it in a JVM of its own. */
public final class FlinkCdcJob {
    private static final Path MODULE =
            Benchmark.HOME.resolve("tests/peers/flink-cdc").toAbsolutePath();

    private static final List<String> FLINK_OPTIONS = List.of(
            "parallelism.default=2",
            "pipeline.object-reuse=true",
            "execution.checkpointing.interval=5s",
            "restart-strategy.type=none",
            "rest.bind-address=127.0.0.1",
            "jobmanager.bind-host=127.0.0.1",
            "taskmanager.bind-host=127.0.0.1");

    private FlinkCdcJob() {}

    public static void build() {
        System.err.println("Building the Flink CDC peer.");
        ProcessBuilder maven = new ProcessBuilder(
                "mvn", "-B", "-q", "compile", "dependency:build-classpath", "-Dmdep.outputFile=target/class-path");
        Commands.run(maven.directory(MODULE.toFile()), Duration.ofMinutes(15));
    }

    /** Resumes if an earlier job stopped in the same folder. */
    public static Running start(FlinkCdcScript script, Path folder) throws IOException, SQLException {
        Path file = Files.writeString(folder.resolve("job.sql"), script.text());
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + JvmProcess.HEAP_MEGABYTES + "m",
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + folder,
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                classPath(),
                "io.penstock.peers.flinkcdc.SqlRunner",
                file.toString(),
                folder.resolve("state").toString()));
        command.addAll(FLINK_OPTIONS);
        return new JvmProcess(FlinkCdc.NAME, new ProcessBuilder(command), StopBy.CLOSING_STDIN);
    }

    /** Flink CDC replaces some of Debezium's classes, so its jars come first. */
    private static String classPath() throws IOException {
        List<String> entries =
                new ArrayList<>(List.of(MODULE.resolve("target/classes").toString()));
        Stream.of(Files.readString(MODULE.resolve("target/class-path")).split(File.pathSeparator))
                .sorted(Comparator.comparing(jar -> !new File(jar).getName().matches("flink-.*(cdc|debezium).*")))
                .forEachOrdered(entries::add);
        entries.add(MODULE.resolve("target/older-guava").toString());
        return String.join(File.pathSeparator, entries);
    }
}
