package io.penstock.tests.backup;

import static io.penstock.tests.backup.LinkedChain.in;
import static io.penstock.tests.backup.LinkedChain.out;
import static io.penstock.tests.backup.LinkedChain.put;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.backup.Backup;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a backup makes of the linker's releases. */
class ReleasesTest {
    @TempDir
    Path folder;

    @TempDir
    Path spill;

    private boolean catalogIsClean = true;
    private LinkedChain chain;

    @BeforeEach
    void beginFirstCopy() {
        chain = new LinkedChain(folder, spill, (scope, notes) -> catalogIsClean).startCopy();
    }

    @AfterEach
    void close() {
        chain.close();
    }

    @Test
    void aFirstCopyRollsOverBetweenReleasesAndIsPublishedWhenItSettles() {
        long before = Backups.newestWindow(folder);
        chain.pause(1, in(1), in(2), in(3)).pause(2, in(4)).pause(5);
        assertThat(Backups.newestWindow(folder)).isEqualTo(before + 1);
        assertThat(isLive()).isFalse();
        assertThat(List.of(chain.fencedRelease(), chain.storedRelease(false), chain.storedRelease(true)))
                .containsExactly(1L, 5L, 0L);

        chain.settle(6);
        assertThat(isLive()).isTrue();
        assertThat(chain.fencedRelease()).isEqualTo(6);
        assertThat(rows()).containsExactly("1|0", "2|0", "3|0", "4|0");

        chain.settle(7).publish();
        assertThat(Backups.newestWindow(folder))
                .as("after a release that changes nothing")
                .isEqualTo(before + 2);
    }

    @Test
    void aReleaseIsARestorePointOnlyIfItIsConfirmed() {
        chain.settle(1, in(1));
        catalogIsClean = false;
        chain.hold().transaction(0).settle(2, in(2)).publish();
        assertThat(rows()).containsExactly("1|0");

        catalogIsClean = true;
        chain.hold().transaction(0).settle(3, in(3)).publish();
        assertThat(rows()).containsExactly("1|0", "2|0", "3|0");
    }

    @Test
    void theKeysThatHaveMovedAreKnownWhileTheirWindowsAre() throws IOException {
        chain.settle(1, in(1))
                .transaction(2, in(2))
                .transaction(3, out(1))
                .hold()
                .settle(4, in(4));
        assertThat(chain.moved(4, 2)).contains(Set.of());
        assertThat(chain.moved(3, 2))
                .as("with those at the checkpoint's own position")
                .contains(Set.of(1, 4));
        assertThat(chain.moved(0, 0)).contains(Set.of(1, 2, 4));

        Backups.succeed("compact", folder);
        Backups.succeed("prune", folder);
        chain.transaction(9, in(9)).publish();
        assertThat(chain.moved(3, 2)).isEmpty();
        assertThat(chain.moved(4, 2)).contains(Set.of(9));

        Files.delete(folder.resolve(Backups.files(newest(), "changes", "nodes").get(0)));
        assertThat(chain.moved(4, 2)).isEmpty();
    }

    @Test
    void aRecopyStoresItsDifferenceOnceItHasSettled() {
        chain.settle(1, in(1), in(2), in(3), in(4), in(5)).startCopy();
        long start = Backups.newestWindow(folder);
        chain.pause(2, in(1), in(2), in(3))
                .rest()
                .transaction(0)
                .settle(3, put(Move.IN, 4, 1), in(6))
                .rest();

        assertThat(Backups.manifest(folder, start + 1).at("/totals/changes").asLong())
                .isEqualTo(3);
        assertThat(rows()).containsExactly("1|0", "2|0", "3|0", "4|1", "6|0");
        assertThat(chain.moved(2, 0))
                .as("since no window has the keys that stayed")
                .isEmpty();
        assertThat(chain.moved(3, 1)).contains(Set.of());
    }

    @Test
    void aRecopyThatIsGivenUpLeavesTheOldRowsForTheNext() {
        chain.settle(1, in(1), in(2), in(3)).startCopy();
        long start = Backups.newestWindow(folder);
        chain.pause(2, in(1), in(7)).startCopy().settle(3, in(1), in(2)).publish();

        JsonNode givenUp = Backups.manifest(folder, start + 1);
        assertThat(givenUp.at("/totals/changes").asLong()).isZero();
        assertThat(givenUp.get("definition").asText()).contains("@stale");
        assertThat(Backups.manifest(folder, start + 3).at("/totals/changes").asLong())
                .isOne();
        assertThat(rows()).containsExactly("1|0", "2|0");
    }

    @Test
    void changesThatComeDuringTheComparisonFollowTheDifference() {
        chain.settle(1, in(1), in(2), in(3)).startCopy().settle(2, in(1), in(2));
        Stream<Element.Write> many = IntStream.range(0, 60_000).mapToObj(number -> put(Move.STAYS, 1, number));
        chain.transaction(3, Stream.concat(many, Stream.of(out(2), in(3))).toArray(Element.Write[]::new))
                .rest();

        assertThat(Backups.manifest(folder, Backups.newestWindow(folder) - 1)
                        .at("/totals/changes")
                        .asLong())
                .isEqualTo(60_003);
        assertThat(rows()).containsExactly("1|59999", "3|0");
        Backups.succeed("verify", folder);
    }

    @Test
    void aRecopyIsStoredWholeIfTheOldRowsCannotBeRead() throws IOException {
        chain.settle(1, in(1), in(2));
        Files.delete(folder.resolve(Backups.files(newest(), "changes", "nodes").get(0)));
        chain.startCopy().settle(2, in(1), in(2)).rest();

        assertThat(isLive()).isTrue();
        assertThat(Backups.manifest(folder, Backups.newestWindow(folder) - 1)
                        .at("/totals/changes")
                        .asLong())
                .isEqualTo(3);
    }

    /** After a crash the linker does not know which rows the backup has. */
    @Test
    @Tag("long")
    void everyReaderTakesWritesThatDoNotFitTheRows() {
        chain.settle(1, in(1), in(2));
        TestDatabase followed = new PostgresTestEngine().newTarget();
        TestDatabase restored = new PostgresTestEngine().newTarget();
        try (Restore follower = new Restore(folder, followed).follow()) {
            follower.await("it has the copy", () -> holds(followed, "1|0", "2|0"));
            chain.transaction(2, put(Move.IN, 1, 1), put(Move.STAYS, 3, 1), out(8));
            follower.await("it has the transaction", () -> holds(followed, "1|1", "2|0", "3|1"));
            chain.hold().settle(3, put(Move.IN, 2, 2), put(Move.STAYS, 4, 2), out(9));
            follower.await("it has the release", () -> holds(followed, "1|1", "2|2", "3|1", "4|2"));

            new Restore(folder, restored).run();
            assertThat(holds(restored, "1|1", "2|2", "3|1", "4|2")).isTrue();
            Backups.succeed("compact", folder);
            Backups.succeed("verify", folder);
            assertThat(rows()).containsExactly("1|1", "2|2", "3|1", "4|2");
        } finally {
            followed.release();
            restored.release();
        }
    }

    private static boolean holds(TestDatabase database, String... rows) {
        return !database.rows("pg_tables", "tablename", "tablename = 'nodes'").isEmpty()
                && Set.copyOf(database.query("SELECT id || '|' || n FROM nodes"))
                        .equals(Set.of(rows));
    }

    private JsonNode newest() {
        return Backups.manifest(folder, Backups.newestWindow(folder));
    }

    private boolean isLive() {
        return newest().at("/end/live").asBoolean();
    }

    /** At the newest restore point. */
    private List<String> rows() {
        try (Backup backup = Engines.backup(StoreLocation.parse(folder.toString(), folder), null, null)
                .open()) {
            ChainStretch route = Chain.of(backup).to(Goal.NEWEST);
            List<String> rows = new ArrayList<>();
            RowsAtCommit.forEachAtPoint(
                    backup,
                    route,
                    List.of(route.last().manifest().tables().get(0).plan()),
                    spill,
                    (key, row) -> rows.add(row.text(0) + "|" + row.text(1)));
            return rows.stream().sorted().toList();
        }
    }
}
