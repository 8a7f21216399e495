package io.penstock.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.OperatorTools;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Http;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A job as a service: what {@code --listen} serves and what the job says, through outages. */
class ServiceTest extends OrdersFixture {
    private static final String SECRET = "a-value-of-a-row";
    private static final int LINE_COLOUR = 0x0969da;

    private final TcpProxy toSource = new TcpProxy(Servers.sharedPostgres().port(), Duration.ZERO);
    private final TcpProxy toTarget = new TcpProxy(Servers.sharedPostgres().port(), Duration.ZERO);
    private String url;

    @BeforeEach
    void goThroughProxies() {
        sync.urls(
                toSource.reroute(source.url()) + "?sslmode=disable",
                toTarget.reroute(target.url()) + "?sslmode=disable");
    }

    @AfterEach
    void closeProxies() {
        toSource.close();
        toTarget.close();
    }

    @Test
    void aJobShowsItsCopyAndOutlastsALostTarget() throws Exception {
        source.execute("""
                CREATE TABLE "<b>notes" (id integer PRIMARY KEY, note text);
                INSERT INTO "<b>notes" SELECT n, '%s' FROM generate_series(1, 100) n; ANALYZE""".formatted(SECRET));
        sync.wholeTable("\"<b>notes\"").backupEvery(1000);
        try (Connection writer = source.connect()) {
            Sql.execute(writer, "BEGIN; INSERT INTO orders (region) VALUES ('EU')");
            try (Cli job = listen("--log-format", "json")) {
                awaitHealth(job, 503, "the slot cannot be made until");
                assertThat(Http.get(url).body())
                        .contains(">waiting<", "0 of an estimated 100")
                        .doesNotContain(">live<");
                Sql.execute(writer, "COMMIT");
                awaitPage(job, ">live<", "<polyline");
                assertThat(Http.get(url + "health").statusCode()).isEqualTo(200);
                assertThat(Http.send("POST", url).statusCode()).isEqualTo(405);
                assertThat(Http.get(url + "jobs").statusCode()).isEqualTo(404);
                assertMetricsSuitTheRules();

                toTarget.goAway();
                addOrder();
                awaitHealth(job, 503, "The job is retrying after UNREACHABLE");
                assertThat(Http.get(url + "metrics").body())
                        .containsPattern("penstock_healthy\\S+ 0")
                        .containsPattern("penstock_scope_live\\S+ 0");
                awaitPage(job, "points=\"\\d+,\\d+ \\d+,");
                assertBrowserShowsTheOutage();
                toTarget.comeBack();
                awaitHealth(job, 200, "ok");
                job.awaitWhileRunning("the row arrives", this::targetIsCurrent);

                Cli.Result end = job.terminate();
                assertThat(end.exitCode()).isZero();
                assertLinesSuitACollector(end.output());
            }
        }
        assertThat(Cli.runHere("status", sync.file()).output())
                .containsPattern("Phase: +stopped; the rows equal the source's as of")
                .doesNotContain("live");
    }

    @Test
    void aPortThatCannotBeHadIsRefusedBeforeAnythingIsDone() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(Cli.run("run", sync.file(), "--listen", "127.0.0.1:" + taken.getLocalPort())
                            .lastLine())
                    .startsWith("BAD_COMMAND: Cannot listen on 127.0.0.1:");
        }
        for (String option : List.of("--listen", "--lisen")) {
            Cli.Result wrong = Cli.run("run", sync.file(), option, "localhost", "--log-format", "json");
            assertThat(wrong.exitCode()).isEqualTo(2);
            assertThat(new ObjectMapper().readTree(wrong.output()).get("code").asText())
                    .isEqualTo("BAD_COMMAND");
        }
        assertThat(sync.stateDirectory()).doesNotExist();
    }

    @Test
    @Tag("long")
    void aSilentSourceTargetOrStoreFailsTheHealthCheck() {
        S3Server store = Servers.sharedS3();
        try (TcpProxy toStore = new TcpProxy(store.endpoint().getPort(), Duration.ZERO)) {
            sync.backup(Map.of("path", toStore.reroute(store.newLocation())));
            try (Cli job = listen(store.environment())) {
                awaitPage(job, ">live<");
                for (Map.Entry<String, TcpProxy> server : Map.of(
                                "source", toSource, "target", toTarget, "backup", toStore)
                        .entrySet()) {
                    awaitHealth(job, 200, "ok");
                    server.getValue().stall();
                    awaitHealth(job, 503, "Cannot ask the " + server.getKey());
                    server.getValue().resume();
                }
                awaitHealth(job, 200, "ok");
                toTarget.silence();
                awaitHealth(job, 503, "The job has stored nothing for");
            }
        }
    }

    @Test
    @Tag("long")
    void aJobThatIsStoppedWhileItsSourceIsAwayHasStopped() {
        sync.start().catchUp().stop();
        try (Cli job = listen("--recopy")) {
            job.awaitWhileRunning("it is live", () -> job.output().contains("live: "));
            toSource.goAway();
            awaitHealth(job, 503, "retrying");

            Cli.Result end = job.terminate();

            assertThat(end.exitCode()).as(end.output()).isZero();
            assertThat(end.output()).contains("because --recopy").doesNotContain("INTERNAL", "new to the pipeline");
        }
        toSource.comeBack();
        assertThat(Cli.runHere("status", sync.file()).output()).containsPattern("Phase: +stopped");
    }

    @Test
    @Tag("long")
    void aPipelineThatHasRunWaitsForAServerThatIsAwayAtItsStart() {
        sync.start().catchUp().stop();
        toSource.goAway();
        addOrder();
        assertThat(Cli.run("run", sync.file(), "--until-caught-up").exitCode()).isEqualTo(4);
        try (Cli job = listen()) {
            job.awaitWhileRunning("it has said so again", () -> job.output().contains("Still retrying after"));
            assertThat(Cli.runHere("status", sync.file()).output()).containsPattern("Phase: +retrying");
            assertThat(job.output()).doesNotContain("live").containsOnlyOnce("Retrying after UNREACHABLE");
            assertThat(job.output().lines())
                    .allMatch(line -> line.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ .*"));
            toSource.comeBack();
            awaitHealth(job, 200, "ok");
            job.awaitWhileRunning("the row arrives", this::targetIsCurrent);
            toTarget.goAway();
            awaitHealth(job, 503, "retrying");
            assertThat(job.terminate().exitCode()).isZero();
        }
        toTarget.comeBack();
        assertThat(Cli.runHere("status", sync.file()).output()).containsPattern("Phase: +stopped");
    }

    @Test
    @Tag("long")
    void anErrorThatNamesARowIsNotShown() {
        source.execute("CREATE TABLE notes (id text PRIMARY KEY, note text)");
        PostgresDatabase other = PostgresDatabase.target(Servers.sharedPostgres());
        Path file = Folders.write(sync.file(), """
                name: %s
                source: {url: "%s"}
                scopes:
                  one: {tables: {notes: {types: {note: varchar(2)}}}, target: {url: "%s"}}
                  two: {tables: {orders: }, target: {url: "%s"}}
                """.formatted(sync.name(), source.url(), target.url(), other.url()));
        try (Cli job = Cli.start("run", file, "--listen", "0")) {
            findUrl(job);
            awaitPage(job, "(?s)>live<.*>live<");
            source.execute("INSERT INTO notes VALUES ('%s', 'too long')".formatted(SECRET));
            awaitHealth(job, 503, "The scope one has failed");
            assertThat(job.output()).contains(SECRET);
            assertThat(List.of("", "health", "metrics"))
                    .allSatisfy(path -> assertThat(Http.get(url + path).body()).doesNotContain(SECRET));
        } finally {
            other.release();
        }
    }

    private void assertBrowserShowsTheOutage() {
        OperatorTools.Rendering page = OperatorTools.render(url);
        assertThat(page.dom())
                .contains("not healthy", ">retrying<", "the target: ", "UNREACHABLE: ", "&lt;b&gt;notes", ">copied<")
                .doesNotContain(SECRET, "<b>", "<script", ">live<")
                .doesNotContainPattern("(src|href)=\"(?!data:)|url\\(|@import");
        BufferedImage picture = page.picture();
        // The progress bars have the line's colour too, but none of them reaches the right edge of the plot.
        assertThat(IntStream.range(0, picture.getHeight())
                        .anyMatch(y -> IntStream.range(880, picture.getWidth())
                                .anyMatch(x -> (picture.getRGB(x, y) & 0xffffff) == LINE_COLOUR)))
                .as("the plot's line is drawn")
                .isTrue();
    }

    private void assertMetricsSuitTheRules() {
        String metrics = Http.get(url + "metrics").body();
        for (String file : List.of("alerts.yaml", "dashboard.json")) {
            assertThat(Pattern.compile("\\b(flink|penstock)_\\w+")
                            .matcher(Folders.read(Cli.HOME.resolve("flink-conf").resolve(file)))
                            .results()
                            .map(MatchResult::group))
                    .isNotEmpty()
                    .allSatisfy(name -> assertThat(metrics).contains("\n" + name + "{job_name=\"Penstock_"));
        }
        assertThat(metrics)
                .containsPattern("penstock_copiedRows\\S+ 102.0")
                .containsPattern("penstock_healthy\\S+ 1")
                .doesNotContain(SECRET);
    }

    private static void assertLinesSuitACollector(String output) throws IOException {
        List<JsonNode> lines = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(output)
                .readAll();
        assertThat(lines).hasSize((int) output.lines().count()).allSatisfy(line -> {
            assertThat(Instant.parse(line.get("time").asText())).isBefore(Instant.now());
            assertThat(line.get("message").asText()).isNotEmpty();
        });
        assertThat(lines.stream()
                        .map(line -> line.get("level").asText() + " "
                                + line.path("phase")
                                        .asText(line.path("code")
                                                .asText(line.get("message")
                                                        .asText()
                                                        .split(",")[0]))))
                .containsSubsequence("info live", "warning UNREACHABLE", "info Running again", "info stopped");
    }

    private Cli listen(Object... options) {
        return listen(Map.of(), options);
    }

    private Cli listen(Map<String, String> environment, Object... options) {
        Cli job = Cli.start(
                environment,
                Stream.concat(Stream.of("run", sync.file(), "--listen", "127.0.0.1:0"), Stream.of(options))
                        .toArray());
        findUrl(job);
        return job;
    }

    private void findUrl(Cli job) {
        job.awaitWhileRunning("it listens", () -> job.output().contains("Listening on"));
        url = job.output().replaceFirst("(?s).*Listening on (http://127.0.0.1:\\d+/).*", "$1");
    }

    private void awaitHealth(Cli job, int status, String words) {
        Wait.patiently("the health check says so").untilAsserted(() -> {
            var answer = Http.get(url + "health");
            assertThat(answer.statusCode() + " " + answer.body())
                    .as(job::output)
                    .startsWith(status + " ")
                    .contains(words);
        });
    }

    private void awaitPage(Cli job, String... patterns) {
        Wait.patiently("the page shows it").untilAsserted(() -> {
            String page = Http.get(url).body();
            assertThat(patterns)
                    .as(job::output)
                    .allSatisfy(pattern -> assertThat(page).containsPattern(pattern));
        });
    }
}
