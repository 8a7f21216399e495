package io.penstock.tests.stored;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Writes the fixtures with the built checkout that {@code -Dpenstock.release} names. It runs only when it is asked for by name.
 * None of this checkout's product has a hand in what is stored.
 */
class FixtureWriter {
    /** Flink stores the path that a snapshot was written to, even of the parts that it holds inline. */
    private static final Path WORK = Path.of("/tmp/penstock-fixture");
    /** With everything inline, a checkpoint can be moved as a savepoint can. */
    private static final String FLINK =
            "execution.checkpointing.interval: 200 ms, execution.checkpointing.num-retained: 10000, execution.checkpointing.data-inline-threshold: 1 mb";

    private final Path release = Path.of(requireNonNull(System.getProperty("penstock.release"), "penstock.release"));

    @Test
    void postgres() throws IOException {
        writeAll(PostgresSite.empty());
    }

    @Test
    void mysql() throws IOException {
        writeAll(new MysqlSite());
    }

    private void writeAll(Site site) throws IOException {
        try (site) {
            Folders.delete(site.folder());
            for (Fixture fixture : site.fixtures()) {
                Folders.delete(WORK);
                Files.createDirectory(WORK);
                createTables(site, fixture);
                Path snapshot = run(site, fixture);
                Path folder = site.folder().resolve(fixture.label());
                Folders.copy(snapshot, folder.resolve(WORK.relativize(snapshot)));
                Folders.copy(WORK.resolve("backup"), folder.resolve("backup"));
                if (fixture == Fixture.CHANGELOGS) {
                    runChangelogs(site.source(fixture));
                    Folders.copy(WORK.resolve("savepoint"), folder.resolve("savepoint"));
                }
                site.store(fixture);
            }
        } finally {
            Folders.delete(WORK);
        }
    }

    /** The orders 3, 6, 9 and 12 are in the EU, and the last has a large value. */
    private static void createTables(Site site, Fixture fixture) {
        site.create(fixture);
        site.write(
                fixture,
                "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer, note varchar(20), big text)");
        site.write(fixture, "CREATE TABLE parts (id integer PRIMARY KEY)");
        site.write(
                fixture,
                IntStream.rangeClosed(1, 12)
                        .mapToObj(id -> "(%1$d, '%2$s', %1$d, 'note', %3$s)"
                                .formatted(
                                        id,
                                        List.of("EU", "US", "UK").get(id % 3),
                                        id == 12 ? "repeat('-', 3000)" : "NULL"))
                        .collect(joining(", ", "INSERT INTO orders VALUES ", "")));
        site.write(
                fixture,
                IntStream.rangeClosed(1, fixture == Fixture.FIRST_COPY ? 600 : 3)
                        .mapToObj("(%d)"::formatted)
                        .collect(joining(", ", "INSERT INTO parts VALUES ", "")));
    }

    /** Returns the snapshot to keep. */
    private Path run(Site site, Fixture fixture) throws IOException {
        Path file = fixture.pipelineFile(
                site, WORK, fixture == Fixture.FIRST_COPY ? "copy-rows-per-second: 40" : "", FLINK);
        try (Cli run = Cli.startProgram(
                release.resolve("penstock"), Map.of(), "run", file, "--state-dir", WORK.resolve("state"))) {
            if (fixture == Fixture.FIRST_COPY) {
                run.awaitWhileRunning("the copy has begun", () -> run.output().matches("(?s).*copying: [1-9]\\d.*"));
                Path snapshot = awaitCheckpoint(run);
                run.kill();
                assertThat(site.target(fixture, "eu").number("SELECT count(*) FROM orders"))
                        .isEqualTo(4);
                assertThat(site.target(fixture, "eu").number("SELECT count(*) FROM parts"))
                        .isBetween(1L, 599L);
                return snapshot;
            }
            run.awaitWhileRunning(
                    "it is live",
                    () -> run.output().contains("live: ")
                            && !Backups.windows(WORK.resolve("backup")).isEmpty());
            change(site, fixture, run, "UPDATE orders SET r = 'EU' WHERE id IN (1, 2)");
            Path checkpoint = awaitCheckpoint(run);
            if (fixture == Fixture.ONE_SCOPE_CHECKPOINT || fixture == Fixture.SCOPES_CHECKPOINT) {
                change(
                        site,
                        fixture,
                        run,
                        "UPDATE orders SET r = CASE id WHEN 2 THEN 'US' ELSE 'EU' END WHERE id IN (2, 4)");
                run.kill();
                return checkpoint;
            }
            assertThat(run.terminate().exitCode()).as(run::output).isZero();
            return snapshots("savepoint-").get(0);
        }
    }

    private static void change(Site site, Fixture fixture, Cli run, String statement) {
        site.write(fixture, statement);
        for (String region : fixture.regions) {
            List<String> expected = site.source(fixture).rows("orders", "id", Fixture.filter(region));
            run.awaitWhileRunning(
                    "the target has the change",
                    () -> site.target(fixture, region)
                            .rows("orders", "id", "1 = 1")
                            .equals(expected));
        }
    }

    /** One that began after this call. */
    private static Path awaitCheckpoint(Cli run) throws IOException {
        int index = snapshots("chk-").size() + 2;
        run.awaitWhileRunning(
                "a checkpoint is complete", () -> snapshots("chk-").size() > index + 1);
        return snapshots("chk-").get(index);
    }

    /** Oldest first. */
    private static List<Path> snapshots(String prefix) {
        File[] folders = WORK.resolve("state/run-1")
                .resolve(prefix.equals("chk-") ? "checkpoints" : "savepoints")
                .toFile()
                .listFiles((folder, name) -> name.startsWith(prefix));
        return Stream.of(folders)
                .sorted(Comparator.<File>comparingInt(folder -> folder.getName().length())
                        .thenComparing(File::getName))
                .map(File::toPath)
                .toList();
    }

    /** In a JVM that has the release's product in place of this checkout's. */
    private void runChangelogs(TestDatabase source) {
        Stream<String> testsAndLibraries = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.endsWith(".jar")
                        ? !Path.of(entry).getFileName().toString().startsWith("penstock-")
                        : entry.matches(".*/test(-classes|/resources)?"));
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-Dpenstock.fork=fixture",
                "-cp",
                Stream.concat(
                                Stream.of(release.resolve("job/target/penstock-job.jar")
                                        .toString()),
                                testsAndLibraries)
                        .collect(joining(File.pathSeparator)),
                Changelogs.class.getName(),
                source.url(),
                WORK.toString(),
                source.value("SELECT count(*) FROM orders WHERE " + Fixture.filter("eu"))));
        Commands.run(command, Wait.LIMIT);
    }
}
