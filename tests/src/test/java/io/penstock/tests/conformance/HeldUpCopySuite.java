package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.sources.engine.Admission;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Status;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** What a copy beside the log waits for holds up that copy alone, and `status` names it. */
public abstract class HeldUpCopySuite extends RevisionFixture {
    private static final int ROWS = 6000;

    /** Takes a lock that keeps every other session from reading the table, and returns the words by which `status` names its holder. */
    protected abstract String lock(Connection holder, String table);

    @Test
    void aLockOnTheTableHoldsUpOnlyItsCopy() throws SQLException {
        startBoth();
        sync.stop().onSource("copy-rows-per-second", 100);
        source.execute("INSERT INTO copied SELECT n + 9, 'EU', n, '' FROM " + engine().series(ROWS));
        long before = sync.progress().copiedRows();
        sync.startRecopying("copied").awaitProgress("the copy has begun", progress -> progress.copiedRows() > before);

        try (Connection holder = source.connectFor("copied")) {
            assertOnlyTheCopyWaitsFor(lock(holder, "copied"));
            // The copy goes on from its cursor after this, and need not be slow any more.
            sync.stop();
        }

        sync.onSource("copy-rows-per-second", 1_000_000).start();
        assertCurrent();
    }

    /** The log has passed the column by, so its rows would not fit the plan. */
    @Test
    void aTableThatGainsAColumnBeforeItJoinsTheLogIsOutdated() {
        create("copied");
        create("steady");
        try (LogProbe log = new LogProbe(sync.wholeTable("copied").wholeTable("steady"))) {
            Admission admission = log.admit("copied");
            source.execute("ALTER TABLE copied ADD later integer");

            assertThatThrownBy(() -> log.join(admission))
                    .isInstanceOfSatisfying(
                            PenstockException.class,
                            failure -> assertThat(failure.outdated().table()).endsWith("copied"));
        }
    }

    private void startBoth() {
        create("copied");
        create("steady");
        sync.table("copied", EU).table("steady", EU).start().catchUp();
    }

    protected void assertOnlyTheCopyWaitsFor(String words) {
        Status.await(sync, "1h", "waitingOn", words);
        source.execute("UPDATE steady SET n = n + 1; UPDATE steady SET r = 'EU' WHERE id = 1");
        sync.await(
                "the other table advances", () -> sync.difference("steady", "*").isEmpty());
        sync.awaitCheckpoints(2)
                .await("run names it too", () -> String.valueOf(sync.obstacle()).contains(words));
        assertThat(sync.progress().phase()).isNotEqualTo(Phase.LIVE);
    }
}
