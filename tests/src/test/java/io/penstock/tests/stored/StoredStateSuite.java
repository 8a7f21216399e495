package io.penstock.tests.stored;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.pipeline.PipelineFile;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Runner;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.stream.Kept;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Jobs that an earlier release ran go on under this one. {@link FixtureWriter} says what each had done. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoredStateSuite {
    private Site site;

    abstract Site openSite();

    @BeforeAll
    void open() {
        site = openSite();
    }

    @AfterAll
    void close() {
        site.close();
    }

    /** The orders that leave were held before the snapshot, and the log has no before image; so only keyed state can tell. */
    final void assertResumes(Fixture fixture, Path folder) {
        load(fixture, folder);
        Path backup = folder.resolve("backup");
        List<Long> windows = Backups.windows(backup).stream()
                .map(window -> window.get("window").asLong())
                .toList();
        List<String> storedFiles = rowFilesOnDisk(backup);
        TestDatabase target = site.target(fixture, "eu");
        String counts = counts(fixture);
        long newestCopy = newestCopy(target);
        // A new copy would put this right.
        target.execute("UPDATE orders SET note = 'canary' WHERE id = 9");

        site.write(fixture, "UPDATE orders SET r = 'UK' WHERE id IN (1, 3, 7)");
        catchUp(fixture, folder);
        assertThat(target.query("SELECT id FROM orders WHERE id IN (1, 3)"))
                .as("rows that left while the job was down")
                .isEmpty();
        // By now the job is past a first copy's horizon, and its state has been through a snapshot of this release.
        site.write(fixture, "UPDATE orders SET r = 'UK' WHERE id IN (6, 10)");
        catchUp(fixture, folder);

        assertThat(target.value("SELECT note FROM orders WHERE id = 9"))
                .as("a row that was copied already")
                .isEqualTo("canary");
        target.execute("UPDATE orders SET note = 'note' WHERE id = 9");
        fixture.regions.forEach(
                region -> TableContents.assertHeldBy(site.target(fixture, region), expected(fixture, region)));
        assertThat(newestCopy(target)).isEqualTo(newestCopy);
        if (fixture == Fixture.FIRST_COPY) {
            assertThat(Backups.files(Backups.manifest(backup, 0), "rows", "orders"))
                    .isNotEmpty()
                    .isSubsetOf(storedFiles);
        } else {
            assertThat(counts(fixture)).as("rows copied and moved in").isEqualTo(counts);
            assertThat(rowFilesOnDisk(backup)).isEqualTo(storedFiles);
            assertThat(Backups.newestWindow(backup)).isGreaterThan(windows.get(windows.size() - 1));
        }
        assertBackupIsWhole(fixture, backup);
    }

    final void assertChangelogsResume(Path folder) throws Exception {
        Fixture fixture = Fixture.CHANGELOGS;
        load(fixture, folder);
        TestDatabase source = site.source(fixture);
        site.write(fixture, "UPDATE orders SET r = 'UK' WHERE id = 3");
        site.write(fixture, "UPDATE orders SET n = 0 WHERE id = 12");
        catchUp(fixture, folder);
        assertBackupIsWhole(fixture, folder.resolve("backup"));

        Map<String, String> from = Map.of(
                "execution.state-recovery.path", folder.resolve("savepoint").toString());
        try (UserJob job = Changelogs.define(source.url(), folder, from).start()) {
            String orders = " FROM orders WHERE " + Fixture.filter("eu");
            List<String> rows = UserJob.ask(source, "SELECT *" + orders);
            job.awaitRows("stream", rows.stream().map(row -> "orders|" + row).toList());
            job.awaitRows("picked", rows);
            job.awaitRows("followed", rows);
            job.awaitRows("summed", UserJob.ask(source, "SELECT r, count(*), sum(n)" + orders + " GROUP BY r"));
            assertThat(Kept.touched(job.sinkId("stream")))
                    .as("the stream's keys")
                    .hasSize(2);
            assertThat(Kept.touched(job.sinkId("picked"))).containsExactlyInAnyOrder("3", "12");
            assertThat(Kept.touched(job.sinkId("followed"))).containsExactlyInAnyOrder("3", "12");
        }
    }

    private void load(Fixture fixture, Path folder) {
        Folders.copy(site.folder().resolve(fixture.label()), folder);
        site.load(fixture);
    }

    /** As {@code run --until-caught-up} does. */
    private void catchUp(Fixture fixture, Path folder) {
        Runner runner = new Runner(
                PipelineFile.read(fixture.pipelineFile(site, folder, "", "")),
                new StateDirectory(folder.resolve("state")),
                new RunListener() {});
        FutureTask<Void> run = new FutureTask<>(() -> {
            runner.run(null, true);
            return null;
        });
        new Thread(run, fixture.label()).start();
        try {
            assertThat(run).succeedsWithin(Wait.LIMIT);
        } finally {
            runner.abort();
        }
    }

    private void assertBackupIsWhole(Fixture fixture, Path backup) {
        Backups.succeed("verify", backup);
        TestDatabase restored = newTarget();
        new Restore(backup, restored).run();
        TableContents.assertHeldBy(restored, expected(fixture, "eu"));
        restored.release();
    }

    /** An empty database of the source's engine. */
    abstract TestDatabase newTarget();

    private Map<String, TableContents> expected(Fixture fixture, String region) {
        TestDatabase source = site.source(fixture);
        return Map.of(
                "orders",
                TableContents.of(source, "orders", Fixture.filter(region)),
                "parts",
                TableContents.of(source, "parts"));
    }

    private String counts(Fixture fixture) {
        return fixture.regions.stream()
                .map(region -> site.target(fixture, region)
                        .value("SELECT concat(copied_rows, ' ', moved_in) FROM " + site.progressTable()))
                .collect(joining(", "));
    }

    /** Each copy has a higher number than any before it. */
    private long newestCopy(TestDatabase target) {
        return ScopeDefinition.parse(target.value("SELECT definition FROM " + site.progressTable()))
                .newestCopy();
    }

    private static List<String> rowFilesOnDisk(Path backup) {
        try (Stream<Path> files = Files.walk(backup)) {
            return files.map(file -> backup.relativize(file).toString())
                    .filter(file -> file.contains("-rows-"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
