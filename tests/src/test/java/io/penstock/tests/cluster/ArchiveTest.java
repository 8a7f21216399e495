package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release archive, unpacked outside the checkout under a name with spaces, and started through a link. */
class ArchiveTest {
    private static final String VERSION = System.getProperty("penstock.version");

    private static Path home;
    private static Path link;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws IOException {
        Path parent = Files.createDirectory(folder.resolve("my programs"));
        Path archive = FlinkCluster.jar().resolveSibling("penstock-" + VERSION + ".tar.gz");
        Commands.run(List.of("tar", "-xzf", archive.toString(), "-C", parent.toString()), Wait.LIMIT);
        home = parent.resolve("penstock-" + VERSION);
        link = Files.createSymbolicLink(folder.resolve("penstock"), folder.relativize(home.resolve("bin/penstock")));
    }

    @Test
    void holdsTheClustersJarAndTheManual() throws IOException {
        assertThat(Files.mismatch(home.resolve("penstock.jar"), FlinkCluster.jar()))
                .isEqualTo(-1);
        assertThat(List.of("README.md", "docs/testing.md", "flink-conf/config.yaml"))
                .allSatisfy(name -> assertThat(home.resolve(name)).isRegularFile());
    }

    @Test
    void startsWithAnotherCollectorAndWithItsClassesCutShort() throws IOException {
        assertThat(succeed(Map.of("JAVA_TOOL_OPTIONS", "-XX:+UseSerialGC"), "--version"))
                .endsWith("Penstock " + VERSION + "\n");

        Path classes;
        try (Stream<Path> files = Files.walk(home)) {
            classes = files.filter(file -> file.toString().endsWith(".jsa"))
                    .findFirst()
                    .orElseThrow();
        }
        assertThat(Files.size(classes)).isGreaterThan(1 << 20);
        assertThat(classes.toFile().setWritable(true)).isTrue();
        try (FileChannel file = FileChannel.open(classes, StandardOpenOption.WRITE)) {
            file.truncate(file.size() / 2);
        }

        assertThat(succeed(Map.of(), "--help")).contains("Usage");
    }

    @Test
    void runsFromPostgres() {
        try (SmallPipeline pipeline = SmallPipeline.onPostgres()) {
            catchUp(pipeline, Map.of());
        }
    }

    @Test
    @Tag("long")
    void runsFromMysqlToS3() {
        try (SmallPipeline pipeline = SmallPipeline.onMysql().backedUpToS3()) {
            resumeAndVerify(pipeline, Servers.sharedS3().environment());
        }
    }

    @Test
    @Tag("long")
    void runsFromVitess() {
        try (SmallPipeline pipeline = SmallPipeline.fromVitess()) {
            resumeAndVerify(pipeline, Map.of());
        }
    }

    @Test
    @Tag("long")
    void runsTheDemo() {
        assertThat(succeed(Map.of(), "demo")).contains("rows, equal").doesNotContain("DIFFERENT");
    }

    private static void resumeAndVerify(SmallPipeline pipeline, Map<String, String> environment) {
        catchUp(pipeline, environment);
        pipeline.addRows();
        catchUp(pipeline, environment);
        succeed(environment, "backup", "verify", pipeline.backup());
    }

    private static void catchUp(SmallPipeline pipeline, Map<String, String> environment) {
        succeed(environment, "run", pipeline.file(), "--until-caught-up");
        pipeline.assertDelivered();
    }

    private static String succeed(Map<String, String> environment, Object... arguments) {
        try (Cli cli = Cli.startProgram(link, environment, arguments)) {
            Cli.Result result = cli.awaitExit();
            assertThat(result.exitCode()).as(result.output()).isZero();
            return result.output();
        }
    }
}
