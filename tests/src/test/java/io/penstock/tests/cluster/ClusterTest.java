package io.penstock.tests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.job.pipeline.Entry;
import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.tests.conformance.Bank;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's commands on a stock cluster of separate processes, with the settings in flink-conf. */
@Tag("long")
class ClusterTest {
    private static final String PASSWORD = "s3cr3t-of-the-cluster";
    private static final Pattern METRIC = Pattern.compile("flink_(task|job)manager_\\w+");
    private static final Path SETTINGS = Cli.HOME.resolve("flink-conf");

    private final PostgresDatabase source = PostgresDatabase.source(Servers.sharedPostgres());
    private final PostgresDatabase target = PostgresDatabase.target(Servers.sharedPostgres());
    private final PostgresDatabase scratch = PostgresDatabase.target(Servers.sharedPostgres());
    private final PostgresDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());
    private final Sync sync = new Sync(source, target).backup(Map.of());
    private final List<Integer> metricPorts = List.of(Ports.pick(), Ports.pick(), Ports.pick());
    private final Map<String, Object> words = new HashMap<>();
    private FlinkCluster cluster;
    private TargetAdmin progress;

    @TempDir
    Path folder;

    @BeforeEach
    void startCluster() throws IOException {
        Map<String, String> options;
        try (InputStream bytes = Files.newInputStream(SETTINGS.resolve("cluster.yaml"))) {
            options = Entry.parse("cluster.yaml", bytes).options();
        }
        options.keySet().removeIf(key -> key.endsWith("dir"));
        options.put(
                "metrics.reporter.prometheus.port",
                metricPorts.stream().map(String::valueOf).collect(joining(",")));
        cluster = FlinkCluster.session(options, LoopbackHttpServers.install(folder), 2);
        String role = "cluster_" + sync.name().replace('-', '_');
        source.execute("CREATE ROLE %s LOGIN SUPERUSER PASSWORD '%s'".formatted(role, PASSWORD));
        sync.urls(
                source.server().url(source.name(), role, PASSWORD),
                target.server().url(target.name(), role, PASSWORD));
    }

    @AfterEach
    void release() {
        Stream.ofNullable(progress).forEach(TargetAdmin::close);
        cluster.close();
        sync.close();
        Stream.of(source, target, scratch, restored).forEach(TestDatabase::release);
    }

    @Test
    void aJobOutlivesATaskManagerIsRescaledAndDrilled() throws IOException {
        String job;
        try (Bank bank = new Bank(new PostgresTestEngine(), source, sync, 1)) {
            words.putAll(Map.of(
                    "penstock.jar",
                    FlinkCluster.jar(),
                    "pipeline.yaml",
                    sync.file(),
                    "BACKUP",
                    sync.backupPath(),
                    "URL",
                    restored.url(),
                    "SCRATCH_URL",
                    scratch.url()));
            progress = sync.pipeline().scopes().get(0).targetEngine().openAdmin();
            job = jobOf(flink("run -d penstock.jar run"));
            long epoch = awaitLiveAfter(0);
            assertOperatorsAndMetrics(job);
            assertThat(Status.await(sync, "1h", "healthy", "true", "--cluster", cluster.rest())
                            .text("job"))
                    .isEqualTo("running");

            cluster.killTaskManager(cluster.busyTaskManager(job));
            epoch = awaitLiveAfter(epoch);

            words.put("JOB_ID", job);
            String savepoint = flink("stop").lastLine().replaceFirst(".*Path: ", "");
            assertNoPasswordIn(Path.of(URI.create(savepoint)));
            words.put("SAVEPOINT", savepoint);
            job = jobOf(flink("run -d -p 2 -s"));
            awaitLiveAfter(epoch);
            assertThat(cluster.get("/jobs/" + job).at("/vertices/0/parallelism").asInt())
                    .isEqualTo(2);

            Cli.Result drill = Cli.runHere(scheduledDrill());
            assertThat(drill.lastLine()).as(drill.output()).isEqualTo("The drill passed.");
            Bank.assertBalanced(scratch);
        }
        Wait.until(
                "the target is equal",
                () -> Stream.of("accounts", "ledger", "visits")
                        .allMatch(table -> sync.difference(table, "*").isEmpty()));
        assertThat(Cli.runHere(manual("savepoints", "penstock savepoint", "--cluster", cluster.rest()))
                        .lastLine())
                .contains("is the end of window");
        Map<String, List<String>> expected = sync.snapshot();

        Path file = Path.of(
                sync.backupPath(),
                Backups.files(Backups.manifest(sync.backupPath(), 1), "changes", "ledger")
                        .get(0));
        Path aside = Files.move(file, folder.resolve("aside"));
        Cli.Result damaged = Cli.runHere(scheduledDrill());
        assertThat(damaged.lastLine()).startsWith("BACKUP_DAMAGED: ");
        assertThat(damaged.exitCode()).isOne();

        Files.move(aside, file);

        // That frees the slots for the restore.
        assertRefusalFailsOnce(job);
        assertThat(flink("run penstock.jar restore").lastLine()).startsWith("Restored to window");
        expected.forEach((table, rows) ->
                assertThat(Sync.difference(rows, restored, table)).as(table).isEmpty());
        assertThat(cluster.logs()).contains("Penstock " + sync.name()).doesNotContain(PASSWORD);
    }

    private void assertOperatorsAndMetrics(String job) throws IOException {
        assertThat(ListeningSockets.addressesOf(cluster.jobManagerPid())).containsExactly(ListeningSockets.LOOPBACK);
        JsonNode details = cluster.get("/jobs/" + job);
        assertThat(details.at("/vertices/0/name").asText())
                .contains("Copy and log", "Scope", "Copy sinks", "Log sinks");
        assertThat(cluster.get("/jobs/%s/checkpoints/config".formatted(job))
                        .get("state_backend")
                        .asText())
                .contains("RocksDB");
        String wanted = Files.readString(SETTINGS.resolve("alerts.yaml"))
                + Files.readString(SETTINGS.resolve("dashboard.json"));
        Set<String> scraped =
                metricsIn(metricPorts.stream().map(ClusterTest::scrape).collect(joining()));
        assertThat(scraped).containsAll(metricsIn(wanted));
        assertThat(metricsIn(wanted)).hasSizeGreaterThan(10);
        Wait.until(
                "the retained log is known",
                () -> Pattern.compile("penstock_retainedLogBytes\\{.*job_name=.*} \\d")
                        .matcher(metricPorts.stream().map(ClusterTest::scrape).collect(joining()))
                        .find());
    }

    private void assertRefusalFailsOnce(String job) {
        source.execute("ALTER TABLE ledger DROP amount");
        Wait.until(
                "the job fails",
                () -> cluster.get("/jobs/" + job).get("state").asText().equals("FAILED"));
        JsonNode failures = cluster.get("/jobs/%s/exceptions".formatted(job)).at("/exceptionHistory/entries");

        assertThat(failures).hasSize(1);
        assertThat(failures.get(0).get("stacktrace").asText())
                .contains("the column amount of public.ledger", "on-drop");
        Status status = Status.of(sync, "1h", "--cluster", cluster.rest());
        assertThat(status.text("lastError")).startsWith("NEEDS_CONSENT: ");
        assertThat(status.exitCode()).isOne();
        for (String page : List.of("", "/config", "/plan", "/exceptions", "/jobmanager/config", "/checkpoints")) {
            assertThat(cluster.get("/jobs/" + job + page).toString()).doesNotContain(PASSWORD);
        }
    }

    /** Returns the new epoch. */
    private long awaitLiveAfter(long epoch) {
        Wait.until(
                "the job is live",
                () -> progress.progress()
                        .filter(now -> now.epoch() > epoch && now.phase() == Phase.LIVE)
                        .isPresent());
        long moved = progress.progress().orElseThrow().movedIn();
        Wait.until(
                "it has applied more", () -> progress.progress().orElseThrow().movedIn() > moved + 100);
        return progress.progress().orElseThrow().epoch();
    }

    private Cli.Result flink(String start) throws IOException {
        Cli.Result result = cluster.flink(manual("cluster", "flink " + start));
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result;
    }

    /** The arguments of the manual's line that starts so, with this test's own files and addresses. */
    private Object[] manual(String page, String start, Object... more) throws IOException {
        String line = Files.readAllLines(Cli.HOME.resolve("docs/" + page + ".md")).stream()
                .filter(each -> each.startsWith(start))
                .findFirst()
                .orElseThrow();
        return Stream.concat(
                        Stream.of(line.split(" ")).skip(1).map(word -> words.getOrDefault(word, word)), Stream.of(more))
                .toArray();
    }

    private Object[] scheduledDrill() throws IOException {
        Matcher command =
                Pattern.compile("bin/penstock (.*) 2>&1").matcher(Files.readString(SETTINGS.resolve("crontab")));
        assertThat(command.find()).isTrue();
        return Stream.of(command.group(1).split(" "))
                .map(word -> word.endsWith(".yaml")
                        ? sync.file()
                        : word.startsWith("http:")
                                ? cluster.rest()
                                : word.startsWith("postgres:") ? scratch.url() : word)
                .toArray();
    }

    private static String jobOf(Cli.Result submitted) {
        return submitted.lastLine().replaceFirst(".*JobID ", "");
    }

    private static Set<String> metricsIn(String text) {
        return METRIC.matcher(text).results().map(name -> name.group()).collect(Collectors.toSet());
    }

    private static String scrape(int port) {
        try (InputStream body = URI.create("http://127.0.0.1:%d/metrics".formatted(port))
                .toURL()
                .openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void assertNoPasswordIn(Path savepoint) throws IOException {
        File[] files = savepoint.toFile().listFiles();
        assertThat(files).isNotEmpty();
        for (File file : files) {
            assertThat(new String(Files.readAllBytes(file.toPath()), UTF_8).contains(PASSWORD))
                    .as(file.getName())
                    .isFalse();
        }
    }
}
