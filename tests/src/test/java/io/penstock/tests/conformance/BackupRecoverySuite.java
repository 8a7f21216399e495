package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup through crashes, lost state and new columns. Every source must come through them. */
public abstract class BackupRecoverySuite {
    private TestDatabase source;
    private TestDatabase target;
    private TestDatabase restored;
    private Sync sync;

    protected abstract Engine engine();

    @BeforeEach
    void createDatabases() {
        source = engine().newSource();
        target = engine().newTarget();
        restored = engine().newTarget();
        sync = new Sync(source, target);
    }

    @AfterEach
    void release() {
        sync.close();
        Stream.of(source, target, restored).forEach(TestDatabase::release);
    }

    @Test
    void everyRestorePointHasBalancedBooksThoughTheJobCrashes() {
        Random random = new Random(1);
        try (Bank bank = new Bank(engine(), source, sync.backupEvery(300), 1)) {
            for (int run = 0; run < 4; run++) {
                boolean withGuests = run % 2 == 0;
                bank.admitGuests(withGuests);
                sync.parallelism(1 + random.nextInt(3))
                        .flink(
                                "execution.checkpointing.interval",
                                List.of("100 ms", "700 ms", "1000 h").get(run % 3))
                        .start();
                long goal = 100
                        + random.nextInt(100)
                        + (withGuests ? sync.awaitProgress("it has started", progress -> true) : sync.catchUp())
                                .progress()
                                .movedIn();
                sync.awaitProgress("more has moved", progress -> progress.movedIn() >= goal)
                        .crash();
            }
        }
        sync.start().catchUp().stop();

        assertBooks();
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void theSameWithSigkill(long seed) {
        Random random = new Random(seed);
        try (Bank bank = new Bank(engine(), source, sync.backupEvery(300), seed);
                TargetAdmin admin =
                        sync.pipeline().scopes().get(0).targetEngine().openAdmin()) {
            for (int run = 0; run < 8; run++) {
                bank.admitGuests(run % 2 == 0);
                long goal = admin.progress().map(Progress::movedIn).orElse(0L) + random.nextInt(3000);
                try (Cli job =
                        Cli.start("run", sync.parallelism(1 + random.nextInt(3)).file())) {
                    job.awaitWhileRunning(
                            "more has moved",
                            () -> admin.progress()
                                    .filter(progress -> progress.movedIn() >= goal)
                                    .isPresent());
                }
            }
            long goal = sync.start().catchUp().progress().movedIn() + 100;
            sync.awaitProgress("more has moved while it is live", progress -> progress.movedIn() >= goal);
        }
        sync.catchUp().stop();

        assertBooks();
    }

    /** The open window is lost with the state, so the source must still have it. */
    @Test
    void afterLosingAllStateItGoesOnFromTheBackupWithNoCopy() {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer)");
        source.execute("INSERT INTO orders SELECT n, 'EU', 0 FROM " + engine().series(10));
        sync.table("orders", "r = 'EU'")
                .backupEvery(3)
                .flink("execution.checkpointing.interval", "50 ms")
                .start()
                .catchUp();
        source.execute("UPDATE orders SET r = 'US' WHERE id <= 3");
        source.execute("UPDATE orders SET n = 1 WHERE id = 4");
        sync.catchUp().awaitCheckpoints(3).crash();
        Folders.delete(sync.stateDirectory());
        source.execute(
                "DELETE FROM orders WHERE id = 5; UPDATE orders SET r = 'US' WHERE id = 6; UPDATE orders SET r = 'EU' WHERE id = 1");

        // This is the note of a job whose clock was far ahead, in its first format.
        Path writer = Folders.write(Path.of(sync.backupPath(), "writer.json"), "{\"format\":1,\"term\":4000000000}");

        sync.start().assertRefuses(ErrorCode.BACKUP_NOT_EMPTY, "--from-backup");
        sync.startFromBackup(false).assertRefuses(ErrorCode.TARGET_NOT_EMPTY, "--replace");
        sync.parallelism(2).startFromBackup(true).catchUp().assertTargetEqualsSource();

        assertThat(List.of(
                        sync.progress().copiedRows(),
                        sync.progress().movedIn(),
                        sync.progress().movedOut(),
                        sync.progress().updated()))
                .containsExactly(7L, 1L, 2L, 1L);
        assertThat(writer).content().contains("4000000001");
        source.execute("UPDATE orders SET r = 'US' WHERE id = 7");
        sync.crash().start().catchUp().stop().assertTargetEqualsSource();
        new Restore(sync.backupPath(), restored).run();
        sync.assertEqualsSource(restored);
    }

    /** By then a Postgres slot has moved on. The later changes go wrong unless the state has heard of those in between. */
    @Test
    void aSavepointIsARestorePointAndCanBeResumedFromLater() {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer, big text)");
        source.execute(engine().omitWhenUnchanged("orders", "big"));
        source.execute("INSERT INTO orders SELECT n, CASE WHEN n <= 2 THEN 'EU' ELSE 'US' END, 0, %s FROM %s"
                .formatted(engine().largeText("a"), engine().series(4)));
        sync.table("orders", "r = 'EU'")
                .backup(Map.of())
                .flink("execution.checkpointing.interval", "100 ms")
                .start()
                .catchUp();
        source.execute("UPDATE orders SET n = 1 WHERE id = 1");
        String savepoint = sync.catchUp().savepoint();
        List<String> atSavepoint = sync.expectedRows("orders", "*");
        source.execute("UPDATE orders SET r = 'US' WHERE id = 1; UPDATE orders SET r = 'EU' WHERE id >= 3");
        sync.catchUp().savepoint();
        sync.awaitCheckpoints(10).stop();

        sync.parallelism(2)
                .start(new StateDirectory(sync.stateDirectory()), Path.of(savepoint))
                .catchUp();
        source.execute(
                "UPDATE orders SET r = 'EU' WHERE id = 1; UPDATE orders SET r = 'US' WHERE id = 3; UPDATE orders SET n = 2 WHERE id IN (2, 4)");
        sync.catchUp().stop().assertTargetEqualsSource();

        new Restore(sync.backupPath(), restored)
                .to(Goal.window(Backups.windowOf(sync.backupPath(), savepoint)))
                .run();
        assertThat(Sync.difference(atSavepoint, restored, "orders")).isEmpty();
    }

    /** The crash takes the job back to before the first DDL, with both sinks past it. */
    @Test
    @Tag("long")
    void newColumnsAreFollowedWhileRunningAndWhileDown() {
        String orders = "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), u integer UNIQUE, big text)";
        source.execute(
                orders
                        + "; CREATE TABLE people (id integer PRIMARY KEY, secret integer); CREATE TABLE listed (id integer PRIMARY KEY)");
        source.execute(engine().omitWhenUnchanged("orders", "big"));
        source.execute("INSERT INTO orders VALUES (1, 'EU', 1, ''), (2, 'US', 2, %s); INSERT INTO people VALUES (1, 1)"
                .formatted(engine().largeText("a")));
        target.execute(orders);
        sync.table("orders", "r = 'EU'")
                .table("people", Map.of("exclude", List.of("secret")))
                .table("listed", Map.of("columns", List.of("id")));
        sync.backup(Map.of())
                .parallelism(2)
                .withoutPeriodicCheckpoints()
                .start()
                .catchUp();

        source.execute("INSERT INTO orders VALUES (3, 'EU', 3, '')");
        Stream.of("orders", "people", "listed")
                .forEach(table -> source.execute("ALTER TABLE %s ADD a decimal(6, 2)".formatted(table)));
        source.execute(
                "UPDATE orders SET a = id, r = 'EU'; UPDATE people SET a = 1.5; INSERT INTO listed VALUES (1, 1)");
        sync.catchUp().crash();
        source.execute("INSERT INTO orders VALUES (4, 'EU', 4, '', 4)");
        source.execute("ALTER TABLE orders ADD b varchar(8); ALTER TABLE people ADD hidden integer");
        source.execute("UPDATE orders SET b = 'b' WHERE id = 1; INSERT INTO people VALUES (2, 2, 2, 2)");
        sync.table("people", Map.of("exclude", List.of("secret", "hidden")))
                .parallelism(1)
                .start()
                .catchUp()
                .stop();
        new Restore(sync.backupPath(), restored).run();

        Map.of("orders", "*", "people", "id, a", "listed", "id").forEach((table, columns) -> {
            assertThat(sync.difference(table, columns)).as(table).isEmpty();
            assertThat(Sync.difference(sync.expectedRows(table, columns), restored, table))
                    .as(table)
                    .isEmpty();
        });
    }

    private void assertBooks() {
        assertThat(Bank.assertBalancedAtEveryRestorePoint(sync.backupPath())).isGreaterThan(50);
        Backups.succeed("verify", sync.backupPath());
        List<Instant> times = Backups.windows(sync.backupPath()).stream()
                .map(window -> Instant.parse(window.get("lastCommit").asText()))
                .toList();
        new Restore(sync.backupPath(), restored)
                .to(Goal.time(times.get(times.size() - 1).minusMillis(1)))
                .run();
        Bank.assertBalanced(restored);
        new Restore(sync.backupPath(), restored).replacing().run();
        sync.assertEqualsSource(restored);
        sync.assertTargetEqualsSource();
    }
}
