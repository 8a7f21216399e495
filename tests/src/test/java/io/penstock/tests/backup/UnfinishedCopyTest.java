package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.scope.TableState;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RevisionFixture;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Readers of a chain in which a copy beside the log spans many windows, and is given up once. */
@Tag("long")
class UnfinishedCopyTest extends RevisionFixture {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Test
    void noReaderTakesAPartOfATableForAllOfIt() throws Exception {
        create("keyed");
        create("steady");
        source.execute("CREATE TABLE keyless (n integer); INSERT INTO keyless VALUES (1), (1)");
        sync.table("keyed", EU).table("steady", EU).table("keyless", Map.of("copy-only", true));
        sync.onTarget("on-drop", "drop").backup(Map.of()).start().catchUp().stop();
        Map<String, TableContents> before = sync.contents();
        TestDatabase early = newTarget();
        TestDatabase late = newTarget();

        try (Restore earlyFollower =
                        new Restore(sync.backupPath(), early).dropping().follow();
                UserJob job = followInSql()) {
            awaitHeld(earlyFollower, early, before);
            source.execute("INSERT INTO keyless SELECT n % 7 FROM " + engine().series(300));
            source.execute("INSERT INTO keyed SELECT n + 9, 'EU', n, '' FROM " + engine().series(6000));
            stopInMidCopy(() -> sync.onSource("copy-rows-per-second", 100).startRecopying("keyed", "keyless"));
            Backups.succeed("compact", sync.backupPath());
            assertThat(Backups.files(Backups.newestCompaction(sync.backupPath()), "rows", "keyless"))
                    .as("files of the table whose turn has not come")
                    .isEmpty();

            try (Restore lateFollower =
                    new Restore(sync.backupPath(), late).dropping().follow()) {
                stopInMidCopy(() -> {
                    source.execute("ALTER TABLE keyed DROP note; UPDATE steady SET n = 0");
                    sync.start();
                });
                source.execute("UPDATE keyed SET n = 0 WHERE id IN (3, 6000); DELETE FROM keyed WHERE id IN (6, 5999)");
                earlyFollower.await(
                        "the follower's other table advances",
                        () -> Sync.difference(sync.expectedRows("steady", "*"), early, "steady")
                                .isEmpty());
                assertThat(early.rows("keyless", "*", "true"))
                        .isEqualTo(before.get("keyless").rows());
                assertRestores(Goal.NEWEST, before);
                Backups.succeed("compact", sync.backupPath());

                sync.onSource("copy-rows-per-second", 1_000_000).start();
                assertCurrent();
                sync.stop();
                awaitHeld(lateFollower, late, sync.contents());
            }
            awaitHeld(earlyFollower, early, sync.contents());
            job.awaitRows("followed", UserJob.ask(source, "SELECT id, n FROM keyed WHERE " + EU));
        }
        Backups.succeed("verify", sync.backupPath());
        assertRestores(Goal.NEWEST, sync.contents());
    }

    @Test
    void aPipelineGoesOnFromAChainThatEndsInTheMiddleOfACopy() {
        create("keyed");
        source.execute("CREATE TABLE keyless (n integer); INSERT INTO keyless VALUES (1), (1)");
        sync.table("keyed", EU)
                .table("keyless", Map.of("copy-only", true))
                .backup(Map.of())
                .start()
                .catchUp()
                .stop();
        source.execute("INSERT INTO keyed SELECT n + 9, 'EU', n, '' FROM " + engine().series(6000));
        stopInMidCopy(() -> sync.onSource("copy-rows-per-second", 100).startRecopying("keyless", "keyed"));

        source.execute("UPDATE keyed SET n = 0 WHERE id IN (3, 6000)");
        sync.onSource("copy-rows-per-second", 1_000_000).startFromBackup(true);

        assertCurrent();
        sync.stop();
        assertRestores(Goal.NEWEST, sync.contents());
    }

    /** Starts a copy of the keyed table, and stops the job in the middle of it, which closes a window with some of its chunks. */
    private void stopInMidCopy(Runnable start) {
        long earlier = copyIn(Backups.newestWindow(sync.backupPath())).copy();
        start.run();
        sync.await(
                "the copy has begun",
                () -> copyIn(Backups.newestWindow(sync.backupPath())).copy() > earlier);
        long before =
                sync.awaitProgress("it reports", progress -> true).progress().copiedRows();
        sync.awaitProgress("more rows are copied", progress -> progress.copiedRows() > before + 100)
                .stop();
        assertThat(copyIn(Backups.newestWindow(sync.backupPath())).state()).isEqualTo(TableState.COPYING);
    }

    private TableRecord copyIn(long window) {
        return ScopeDefinition.parse(Backups.manifest(sync.backupPath(), window)
                        .get("definition")
                        .asText())
                .recordOf("public.keyed")
                .orElseThrow();
    }

    private UserJob followInSql() throws Exception {
        UserJob job = new UserJob();
        job.sql("""
                CREATE TABLE stored (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED)
                WITH ('connector' = 'penstock-backup', 'path' = %s, 'table' = 'keyed', 'follow' = 'true')
                """.formatted(UserJob.literal(sync.backupPath())));
        return job.keep("followed", "SELECT * FROM stored").start();
    }
}
