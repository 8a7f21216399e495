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

/** Flink CDC's SQL connector with a WHERE clause and Flink's JDBC sink, tuned for throughput. */
final class FlinkCdc implements Contender {
    static final String NAME = "flink-cdc";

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

    private static final String SOURCE_TABLE = """
            CREATE TABLE source_table (%s) WITH (
              'connector' = 'postgres-cdc',
              'hostname' = '%s', 'port' = '%d', 'username' = '%s', 'password' = '%s',
              'database-name' = '%s', 'schema-name' = 'public', 'table-name' = '%s',
              'slot.name' = 'flink_cdc', 'decoding.plugin.name' = 'pgoutput',
              'scan.incremental.snapshot.enabled' = 'true',
              'scan.incremental.snapshot.chunk.size' = '50000',
              'debezium.max.batch.size' = '8192',
              'debezium.max.queue.size' = '32768',
              'debezium.poll.interval.ms' = '10');
            """;

    private static final String TARGET_TABLE = """
            CREATE TABLE target_table (%s) WITH (
              'connector' = 'jdbc',
              'url' = '%s&reWriteBatchedInserts=true', 'username' = '%s', 'password' = '%s', 'table-name' = '%s',
              'sink.buffer-flush.max-rows' = '5000',
              'sink.buffer-flush.interval' = '200ms');
            """;

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void build() {
        System.err.println("Building the Flink CDC peer.");
        ProcessBuilder maven = new ProcessBuilder(
                "mvn", "-B", "-q", "compile", "dependency:build-classpath", "-Dmdep.outputFile=target/class-path");
        Commands.run(maven.directory(MODULE.toFile()), Duration.ofMinutes(15));
    }

    @Override
    public void prepare(Trial trial) throws IOException, SQLException {
        Workload workload = trial.workload();
        Database source = workload.source();
        Database target = trial.target();
        workload.logOldRows();
        trial.createTargetTable();
        Files.writeString(
                script(trial),
                SOURCE_TABLE.formatted(
                                workload.flinkColumns(),
                                source.url().getHost(),
                                source.url().getPort(),
                                source.user(),
                                source.password(),
                                source.name(),
                                workload.table())
                        + TARGET_TABLE.formatted(
                                workload.flinkColumns(),
                                target.jdbcUrl(),
                                target.user(),
                                target.password(),
                                workload.table())
                        + "INSERT INTO target_table SELECT * FROM source_table WHERE " + workload.filter());
    }

    @Override
    public Running start(Trial trial) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + JvmProcess.HEAP_MEGABYTES + "m",
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + trial.folder(),
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                classPath(),
                "io.penstock.peers.flinkcdc.SqlRunner",
                script(trial).toString(),
                trial.folder().resolve("state").toString()));
        command.addAll(FLINK_OPTIONS);
        return new JvmProcess(NAME, new ProcessBuilder(command), StopBy.CLOSING_STDIN);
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

    private static Path script(Trial trial) {
        return trial.folder().resolve("job.sql");
    }
}
