package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.backup.Backup;
import io.penstock.backup.chain.Boundary;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.position.Capabilities;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.KeyFiles;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

/** One signed chain from an engine's real stream, with a window of each kind, and what readers make of it and of damage to it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ChainSuite {
    private static final int MAX_CHANGES = 100;

    private final Path folder = Folders.createTemporary("penstock-chain-");
    private final KeyFiles keys = KeyFiles.in(folder);
    private final Map<Long, Map<String, List<String>>> sourceAfter = new HashMap<>();
    private TestDatabase source;
    private TestDatabase target;
    private TestDatabase untouched;
    private Sync sync;
    private Sync other;
    private long insertsWindow;
    private long idleWindow;
    private long schemaWindow;
    private long dataWindow;

    protected abstract Engine engine();

    /** As the manual gives it. */
    protected abstract int logEventsOfOneInsert();

    @BeforeAll
    void writeTheChain() {
        source = engine().newSource();
        target = engine().newTarget();
        untouched = engine().newTarget();
        Stream.of("orders", "left_twin", "right_twin", "uncaptured")
                .forEach(table ->
                        source.execute("CREATE TABLE %s (id integer PRIMARY KEY, r varchar(8))".formatted(table)));
        source.execute("INSERT INTO orders VALUES (-1, 'EU'), (-2, 'US')");
        sync = new Sync(source, target)
                .table("orders", "r = 'EU'")
                .wholeTable("left_twin")
                .wholeTable("right_twin")
                .backupEvery(MAX_CHANGES)
                .backup(Map.of("signing-key-file", keys.signingKey().toString()))
                .flink("execution.checkpointing.interval", "200 ms");
        // A second chain, without a target, whose windows close by the log's events.
        other = new Sync(source, target)
                .wholeTable("orders")
                .withoutTarget()
                .backup(Map.of("rollover", Map.of("max-events", 20 * logEventsOfOneInsert())));
        other.start()
                .catchUp()
                .await(
                        "the copy is whole",
                        () -> !Backups.windows(other.backupPath()).isEmpty());
        IntStream.range(0, 65)
                .forEach(id -> source.execute("INSERT INTO orders VALUES (%d, 'US')".formatted(-1000 - id)));
        other.catchUp().stop();
        sync.start()
                .catchUp()
                .await(
                        "the copy is whole",
                        () -> !Backups.windows(sync.backupPath()).isEmpty());

        for (int id = 0; id < MAX_CHANGES; id++) {
            source.execute("INSERT INTO uncaptured VALUES (%d, 'EU')".formatted(id));
            source.execute("INSERT INTO orders VALUES (%d, 'SECRET')".formatted(-10 - id));
            source.execute("INSERT INTO orders VALUES (%d, 'EU')".formatted(id));
        }
        insertsWindow = awaitWindow(window -> window.get("changes").asLong() > 0);

        source.execute("INSERT INTO uncaptured VALUES (-1, 'EU')");
        sync.catchUp().stop();
        idleWindow = Backups.newestWindow(sync.backupPath());
        sourceAfter.put(idleWindow, sync.snapshot());

        source.execute("ALTER TABLE orders ADD note " + engine().hugeTextType());
        sync.start();
        schemaWindow = awaitWindow(window -> !window.get("altered").isEmpty());

        for (int id = 0; id < 3; id++) {
            // A checkpoint would carry a small change, and finish no file.
            source.execute("UPDATE orders SET note = repeat('-', 4200000) WHERE id = " + id);
            source.execute("UPDATE orders SET note = 'é%1$d' WHERE id = %1$d".formatted(id));
            long files = id + 1;
            sync.await(
                    "a checkpoint has finished the file",
                    () -> countFiles(schemaWindow + 1, "orders-changes") == files);
        }
        source.execute("INSERT INTO left_twin VALUES (1, 'EU')");
        sync.catchUp();
        source.execute("INSERT INTO right_twin SELECT n, 'US' FROM " + engine().series(MAX_CHANGES));
        dataWindow = awaitWindow(window -> window.get("window").asLong() > schemaWindow);

        source.execute("UPDATE orders SET r = 'US' WHERE id < 50");
        sync.catchUp().stop();
    }

    @AfterAll
    void release() {
        Stream.of(sync, other).forEach(Sync::close);
        Stream.of(source, target, untouched).forEach(TestDatabase::release);
        Folders.delete(folder);
    }

    @Test
    void aHundredInsertsMakeOneWindowHoweverManyEmptyTransactionsLieBetween() {
        JsonNode manifest = Backups.manifest(sync.backupPath(), insertsWindow);

        assertThat(insertsWindow).isOne();
        assertThat(manifest.at("/totals/changes").asLong()).isEqualTo(MAX_CHANGES);
        assertThat(manifest.at("/totals/transactions").asLong()).isEqualTo(MAX_CHANGES);
        try (DuckDb duck = new DuckDb(sync.backupPath())) {
            assertThat(duck.query("SELECT mode(log_events) FROM $files", Backups.files(manifest, "commits", "")))
                    .containsExactly(String.valueOf(logEventsOfOneInsert()));
            assertThat(duck.query("SELECT DISTINCT r FROM $files", Backups.files(manifest, "changes", "")))
                    .containsExactly("EU");
        }
    }

    @Test
    void aBoundOnEventsClosesAtTheFirstCommitThatReachesIt() {
        assertThat(Backups.windows(other.backupPath()))
                .map(window -> window.get("changes").asLong())
                .containsExactly(0L, 20L, 20L, 20L, 5L);
    }

    @Test
    void anIdleWindowASchemaOnlyWindowAndTheNewestRestore() {
        TestDatabase restored = engine().newTarget();
        assertThat(Backups.manifest(sync.backupPath(), idleWindow)
                        .at("/totals/changes")
                        .asLong())
                .isZero();
        assertThat(Backups.manifest(sync.backupPath(), schemaWindow)
                        .at("/totals/changes")
                        .asLong())
                .isZero();

        new Restore(sync.backupPath(), restored).to(Goal.window(idleWindow)).run();
        assertHolds(restored, idleWindow);
        restored.execute("DROP TABLE orders");
        new Restore(sync.backupPath(), restored).to(Goal.window(schemaWindow)).run();
        assertHolds(restored, schemaWindow);
        new Restore(sync.backupPath(), restored).replacing().run();
        sync.assertEqualsSource(restored);
        sync.assertTargetEqualsSource();
        restored.release();
    }

    @Test
    void ddlIsACommitOnlyWherePositionsFollowTheirRows() {
        JsonNode manifest = Backups.manifest(sync.backupPath(), schemaWindow);
        try (DuckDb duck = new DuckDb(sync.backupPath())) {
            assertThat(manifest.at("/schemas/0/anchor")).isEqualTo(manifest.at("/end/position"));
            assertThat(duck.query("SELECT position FROM $files", Backups.files(manifest, "commits", "")))
                    .isEqualTo(
                            declared().cdcPositionCommitsAfterRows()
                                    ? List.of(manifest.at("/end/position").asText())
                                    : List.of());
        }
    }

    @TestFactory
    Stream<DynamicTest> damageIsRefusedAndTheTargetIsNotTouched() {
        return Tamperings.all().entrySet().stream()
                .map(tampering -> dynamicTest(tampering.getKey(), () -> {
                    // It is the newest window, so that no child's hash gives it away.
                    Path copy = copyUpTo(dataWindow);
                    assertRefused(copy, tampering.getValue().apply(new Tamperings(copy, dataWindow)), dataWindow - 1);
                }));
    }

    @Test
    void aMissingManifestAnEditedParentAndAWindowOfAnotherChainAreRefused() {
        Path gap = copyUpTo(dataWindow + 1);
        Folders.delete(Backups.manifestFile(gap, dataWindow));
        assertRefused(gap, "%010d.json is missing".formatted(dataWindow), dataWindow - 1);

        Path edited = copyUpTo(dataWindow);
        Backups.edit(edited, schemaWindow, manifest -> ((ObjectNode) manifest.at("/tables/0")).put("filter", "true"));
        assertRefused(edited, "does not name the hash of manifests/%010d.json".formatted(schemaWindow), schemaWindow);

        assertRefused(
                Backups.copy(other.backupPath(), copyUpTo(1), 2, 2), "0000000002.json belongs to another chain", 1);
    }

    /** Its last transaction first touched a table, so where positions follow their rows, that schema record is at its end. */
    @Test
    void theBoundaryAloneWouldPassAnEmptiedWindowIfItIgnoredTheFlag() {
        Path copy = copyUpTo(dataWindow);
        new Tamperings(copy, dataWindow).empty();
        try (Backup backup = Engines.backup(StoreLocation.parse(copy.toString(), copy), null, null)
                .open()) {
            Manifest emptied = backup.window(dataWindow).manifest();

            assertThat(Boundary.isReached(emptied, null, declared())).isFalse();
            assertThat(Boundary.isReached(emptied, null, new Capabilities(false)))
                    .isEqualTo(declared().cdcPositionCommitsAfterRows());
        }
        assertThat(Cli.runHere("backup", "verify", copy).lastLine()).contains("which its files do not reach");
    }

    @Test
    void onlyAKeyOrAKeptHashCatchesWhatIsRewrittenWhole() {
        String newestHash = Backups.succeed("verify", sync.backupPath(), "--public-key", keys.publicKey())
                .get("hash")
                .asText();
        Path copy = copyUpTo(dataWindow);
        assertThat(Cli.runHere("backup", "verify", copy, "--expect-hash", newestHash)
                        .lastLine())
                .contains("windows were removed from the end");
        assertThat(Cli.runHere(
                                "backup",
                                "verify",
                                copy,
                                "--public-key",
                                KeyFiles.in(folder).publicKey())
                        .lastLine())
                .contains("0000000000.json is not signed by the key");

        Backups.edit(
                copy,
                dataWindow,
                manifest -> ((ObjectNode) manifest.at("/tables/0/columns/1")).put("type", "varchar(1)"));
        assertThat(Cli.runHere("backup", "verify", copy, "--public-key", keys.publicKey())
                        .lastLine())
                .contains("%010d.json is not signed by the key".formatted(dataWindow));

        Backups.edit(copy, dataWindow, manifest -> manifest.putNull("signedBy"));
        Backups.stripSignature(copy, dataWindow);
        Backups.succeed("verify", copy);
        assertThat(Cli.runHere("restore", copy, "--target", untouched.url(), "--public-key", keys.publicKey())
                        .lastLine())
                .contains("%010d.json has no signature".formatted(dataWindow));
    }

    @Test
    void aFollowerTakesInTheNewColumnAndStopsBeforeABadWindow() {
        TestDatabase replica = engine().newTarget();
        Path arriving = copyUpTo(insertsWindow);
        Path spoiled = copyUpTo(dataWindow);
        new Tamperings(spoiled, dataWindow).empty();
        try (Restore follower = new Restore(arriving, replica).follow()) {
            Backups.copy(sync.backupPath(), arriving, insertsWindow + 1, schemaWindow);
            follower.await("the column arrives", () -> holds(replica, schemaWindow));

            Backups.copy(spoiled, arriving, dataWindow, dataWindow);
            follower.assertRefuses(
                    ErrorCode.BACKUP_DAMAGED,
                    "%010d.json".formatted(dataWindow),
                    "restore point is window " + schemaWindow);
            assertHolds(replica, schemaWindow);
        }
        Folders.delete(Backups.manifestFile(arriving, dataWindow));
        Backups.copy(sync.backupPath(), arriving, dataWindow, dataWindow);
        try (Restore follower = new Restore(arriving, replica).follow()) {
            follower.await("the mended window arrives", () -> holds(replica, dataWindow));
        }
        replica.release();
    }

    private void assertRefused(Path backup, String evidence, long lastGood) {
        Cli.Result verify = Cli.runHere("backup", "verify", backup);
        Cli.Result restore = Cli.runHere("restore", backup, "--target", untouched.url());

        assertThat(List.of(verify.lastLine(), restore.lastLine()))
                .allSatisfy(line -> assertThat(line)
                        .startsWith("BACKUP_DAMAGED: ")
                        .contains(evidence, "last good restore point is window %d ".formatted(lastGood)));
        assertThat(List.of(verify.exitCode(), restore.exitCode())).containsExactly(1, 3);
        assertThatThrownBy(() -> untouched.query("SELECT id FROM orders")).hasStackTraceContaining("exist");
    }

    private void assertHolds(TestDatabase database, long window) {
        sourceAfter
                .get(window)
                .forEach((table, rows) -> assertThat(Sync.difference(rows, database, table))
                        .as(table)
                        .isEmpty());
    }

    private boolean holds(TestDatabase database, long window) {
        return sourceAfter.get(window).entrySet().stream()
                .allMatch(table -> Sync.difference(table.getValue(), database, table.getKey())
                        .isEmpty());
    }

    private Capabilities declared() {
        return sync.pipeline().sourceEngine().capabilities();
    }

    private Path copyUpTo(long window) {
        return Backups.copy(sync.backupPath(), folder.resolve(UUID.randomUUID().toString()), 0, window);
    }

    private long awaitWindow(Predicate<JsonNode> wanted) {
        sync.await(
                "the window closes",
                () -> Backups.windows(sync.backupPath()).stream().anyMatch(wanted));
        long window = Backups.windows(sync.backupPath()).stream()
                .filter(wanted)
                .findFirst()
                .orElseThrow()
                .get("window")
                .asLong();
        sourceAfter.put(window, sync.snapshot());
        return window;
    }

    private long countFiles(long window, String hint) {
        String[] names = Path.of(sync.backupPath(), "data", "%010d".formatted(window))
                .toFile()
                .list();
        return names == null
                ? 0
                : Arrays.stream(names).filter(name -> name.contains(hint)).count();
    }
}
