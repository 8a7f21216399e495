package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.JvmProcess.StopBy;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Builds the peer in {@code tests/peers/flink-cdc}, and runs a script on it in a JVM of its own. */
public final class FlinkCdcJob {
    private static final Peer PEER = new Peer(FlinkCdc.NAME);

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
        PEER.build();
    }

    /** Resumes if an earlier job stopped in the same folder. */
    public static Running start(FlinkCdcScript script, Path folder) throws IOException, SQLException {
        Path file = Files.writeString(folder.resolve("job.sql"), script.text());
        List<String> command = Peer.java(folder);
        command.addAll(List.of(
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
        List<String> entries = new ArrayList<>(List.of(PEER.built("classes")));
        PEER.jars().stream()
                .sorted(Comparator.comparing(jar -> !new File(jar).getName().matches("flink-.*(cdc|debezium).*")))
                .forEachOrdered(entries::add);
        entries.add(PEER.built("older-guava"));
        return String.join(File.pathSeparator, entries);
    }
}
