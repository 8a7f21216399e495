package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.ManualTest;
import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.OperatorTools;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Http;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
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
        assertThat(Files.isSameFile(home.resolve("penstock.jar"), home.resolve("penstock-sql.jar")))
                .isTrue();
        assertThat(List.of("penstock", "penstock-flink-cdc.jar", "docs/testing.md", "flink-conf/config.yaml"))
                .allSatisfy(name -> assertThat(home.resolve(name)).isRegularFile());
        assertThat(ManualTest.brokenLinksIn(home)).isEmpty();
        assertThat(Files.readString(home.resolve("README.md")))
                .contains("## Manual", "./penstock demo")
                .doesNotContain("./test", "Maven");
        assertThat(Files.size(FlinkCluster.jar().resolveSibling("penstock-" + VERSION + ".tar.gz")))
                .isLessThan(138_000_000);
    }

    @Test
    void bashCompletesCommandsAndOptions(@TempDir Path folder) throws IOException {
        Path script = Files.writeString(folder.resolve("completion"), succeed(Map.of(), "completion"));
        String complete =
                "source \"$1\"; shift; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); COMP_LINE=$*; _complete_penstock 2>/dev/null; echo \"${COMPREPLY[@]}\"";
        for (Map.Entry<String, String> typed : Map.of("cut", "cutover", "backup ver", "verify", "run --lis", "--listen")
                .entrySet()) {
            List<String> command =
                    new ArrayList<>(List.of("bash", "-c", complete, "bash", script.toString(), "penstock"));
            command.addAll(List.of(typed.getKey().split(" ")));
            assertThat(Commands.run(command, Wait.LIMIT).strip()).isEqualTo(typed.getValue());
        }
    }

    @Test
    void systemdAcceptsTheUnit(@TempDir Path folder) throws IOException {
        String unit = Files.readString(home.resolve("deploy/penstock@.service"));
        Files.writeString(
                folder.resolve("penstock@.service"), unit.replace("/opt/penstock/bin/penstock", link.toString()));
        assertThat(OperatorTools.verifyUnit(folder.resolve("penstock@shop.service")))
                .isEmpty();
    }

    /** No service manager or container engine runs in the tests, so their commands are run by themselves, with other paths. */
    @Test
    void theCommandsOfTheUnitAndOfTheImageServeAPipeline(@TempDir Path folder) throws IOException {
        String dockerfile = Files.readString(Cli.HOME.resolve("Dockerfile"));
        String address = "127.0.0.1:" + OperatorTools.freePort();
        List<String> check =
                jsonAfter("HEALTHCHECK .*CMD", dockerfile.replace("127.0.0.1/9464", address.replace(':', '/')));
        try (SmallPipeline pipeline = SmallPipeline.onPostgres()) {
            UnaryOperator<String> here = word -> word.startsWith("/etc/")
                    ? pipeline.file().toString()
                    : word.startsWith("/var/")
                            ? folder.toString()
                            : word.matches("\\$\\{LISTEN}|0.0.0.0:9464") ? address : word;
            List<String> ofUnit = List.of(Files.readString(home.resolve("deploy/penstock@.service"))
                    .replaceFirst("(?s).*\\nExecStart=\\S+ ([^\\n]*).*", "$1")
                    .split(" "));
            List<String> ofImage = jsonAfter("CMD", dockerfile);
            assertThat(ofImage.stream().map(here))
                    .startsWith(ofUnit.stream().map(here).toArray(String[]::new));
            assertThat(exitCodeOf(check)).isNotZero();
            try (Cli job =
                    Cli.startProgram(link, Map.of(), ofImage.stream().map(here).toArray())) {
                job.awaitWhileRunning(
                        "it is live and healthy",
                        () -> job.output().contains("\"phase\":\"live\"") && exitCodeOf(check) == 0);
                assertThat(Http.get("http://" + address + "/metrics").body())
                        .contains("penstock_healthy", "penstock_lagMillis");
                assertThat(succeed(Map.of(), "status", pipeline.file(), "--state-dir", folder))
                        .containsPattern("Job: +running");
                assertThat(job.terminate().exitCode()).isZero();
            }
            pipeline.assertDelivered();
            // A restore has several tasks, and so needs more of Flink's libraries.
            PostgresDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());
            assertThat(succeed(Map.of(), "restore", pipeline.backup(), "--target", restored.url()))
                    .contains("Restored to");
            restored.release();
        }
    }

    private static List<String> jsonAfter(String instruction, String dockerfile) throws IOException {
        return List.of(new ObjectMapper()
                .readValue(
                        dockerfile
                                .lines()
                                .filter(line -> line.matches(instruction + " \\[.*"))
                                .findFirst()
                                .orElseThrow()
                                .replaceFirst("^[^\\[]*", ""),
                        String[].class));
    }

    private static int exitCodeOf(List<String> command) {
        try (Cli process = Cli.startProgram(
                Path.of(command.get(0)),
                Map.of(),
                command.subList(1, command.size()).toArray())) {
            return process.awaitExit().exitCode();
        }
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
