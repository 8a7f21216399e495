package io.penstock.tests.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.tests.cluster.ListeningSockets;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Status;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What another user of the machine finds of a job: its ports and its files. */
class PrivacyTest extends OrdersFixture {
    private static final Set<String> PRIVATE = Set.of("rwx------", "rw-------");

    @Test
    void aJobAnswersItsOwnerAloneAndSharesOnlyWhatTheUserHas(@TempDir Path shared) throws Exception {
        Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxrwx---"));
        int port = Ports.pick();
        sync.backup(Map.of("path", shared.toString())).flink("rest.bind-port", port);
        try (Cli job = Cli.startProgram(
                Path.of("sh"),
                Map.of(),
                "-c",
                "umask 022; exec \"$@\"",
                "sh",
                Cli.HOME.resolve("penstock"),
                "run",
                sync.file())) {
            job.awaitWhileRunning("it is live", () -> job.output().contains("live: "));

            assertThat(ListeningSockets.portsOf(job.pid())).containsExactly(port);
            assertThat(answer(port, "POST", "/jobs", "")).isEqualTo(401);
            assertThat(answer(port, "POST", "/jobs", "penstock:wrong")).isEqualTo(401);
            assertThat(answer(port, "DELETE", "/cluster", "")).isEqualTo(401);
            assertThat(answer(port, "GET", "/jobmanager/config", "")).isEqualTo(401);
            // The user has chosen the port, as the manual says to do for these.
            assertThat(answer(port, "GET", "/jobmanager/metrics", "")).isEqualTo(200);

            assertThat(Status.of(sync, "1h").text("job")).isEqualTo("running");
            assertThat(Path.of(sync.savepoint())).startsWith(sync.stateDirectory());
            String login = ownersAddress().getUserInfo();
            assertThat(rightsUnder(sync.stateDirectory().resolve("rest-address")))
                    .containsExactly("rw-------");
            assertThat(job.terminate().exitCode()).isZero();
            assertThat(job.output() + Files.readString(sync.stateDirectory().resolve("penstock.log")))
                    .doesNotContain(login.substring(login.indexOf(':') + 1));
        }
        assertThat(rightsUnder(sync.stateDirectory().getParent())).isEqualTo(PRIVATE);
        assertThat(rightsUnder(shared)).containsOnly("rwxrwx---", "rwxr-x---", "rw-r-----");
    }

    /** As on a cluster, or in a program of the user's own, there is no launcher to narrow the umask. */
    @Test
    void withoutTheLauncherItsFoldersAndBackupAreStillPrivate() throws Exception {
        sync.backupEvery(1).start().catchUp();
        assertThat(answer(ownersAddress().getPort(), "GET", "/jobmanager/metrics", ""))
                .isEqualTo(401);
        assertThat(rocksDbFolders())
                .isNotEmpty()
                .allSatisfy(folder -> assertThat(rightsOf(folder)).isEqualTo("rwx------"));
        sync.stop();

        assertThat(rightsUnder(Path.of(sync.backupPath()))).isEqualTo(PRIVATE);
        assertThat(Stream.of("", "run-1", "scratch").map(sync.stateDirectory()::resolve))
                .allSatisfy(folder -> assertThat(rightsOf(folder)).isEqualTo("rwx------"));
    }

    @Test
    @Tag("long")
    void theDemosPostgresAsksForAPassword() {
        try (Cli demo = Cli.start("demo")) {
            Pattern url = Pattern.compile("127\\.0\\.0\\.1:\\d+/shop");
            demo.awaitWhileRunning(
                    "it names its server", () -> url.matcher(demo.output()).find());
            String server = url.matcher(demo.output())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group();
            assertThatThrownBy(() -> DriverManager.getConnection("jdbc:postgresql://" + server, "postgres", "postgres")
                            .close())
                    .hasMessageContaining("password authentication failed");
            assertThat(demo.awaitExit().exitCode()).as(demo::output).isZero();
        }
    }

    private List<Path> rocksDbFolders() throws IOException {
        try (Stream<Path> folders = Files.find(
                sync.stateDirectory().resolve("scratch"),
                4,
                (path, attributes) -> path.getFileName().toString().startsWith("job_"))) {
            return folders.toList();
        }
    }

    private URI ownersAddress() throws IOException {
        return URI.create(
                Files.readString(sync.stateDirectory().resolve("rest-address")).split(" ")[0]);
    }

    private static int answer(int port, String method, String path, String login) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + Ports.LOOPBACK + ":" + port + path))
                .version(HttpClient.Version.HTTP_1_1)
                .method(method, HttpRequest.BodyPublishers.noBody());
        if (!login.isEmpty()) {
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        return HttpClient.newHttpClient()
                .send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private static Set<String> rightsUnder(Path root) throws IOException {
        Set<String> rights = new TreeSet<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.toList()) {
                rights.add(rightsOf(file));
            }
        }
        return rights;
    }

    private static String rightsOf(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
