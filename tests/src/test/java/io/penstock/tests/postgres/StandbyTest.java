package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A standby as the source. Before Postgres 16, each test finds that it is refused. */
class StandbyTest extends StandbyFixture {
    @BeforeEach
    void pointAtTheStandby() {
        startServers(Map.of("hot_standby_feedback", "on"));
        sync.urls(standby.url(), target.url());
    }

    @Test
    @Tag("long")
    void itIsReadThroughAPauseAndItsOwnPromotion() {
        if (isRefusedAsTooOld()) {
            return;
        }
        assertThat(check()).contains("is a standby", "on the primary", "CREATE PUBLICATION");
        sync.urls(standby.url(), primary.url());
        assertThat(check()).contains("the original that it replicates");
        sync.urls(standby.url(), target.url());
        start();

        primary.execute("UPDATE orders SET r = CASE id WHEN 2 THEN 'EU' ELSE 'US' END");
        primary.execute("ALTER TABLE orders ADD note text");
        primary.execute("INSERT INTO orders VALUES (4, 'EU', '', 'new')");
        awaitReplay();
        sync.catchUp().assertTargetEqualsSource();
        Wait.until("an idle standby is current", () -> status("2s").exitCode() == 0);

        standby.execute("SELECT pg_wal_replay_pause()");
        primary.execute("UPDATE orders SET r = 'EU' WHERE id = 3");
        Wait.until("the lag grows", () -> status("2s").exitCode() == 1);
        assertThat(status("2s").output()).contains("replay is paused");

        standby.execute("SELECT pg_wal_replay_resume()");
        awaitReplay();
        primary.server().stop();
        standby.execute("SELECT pg_promote()");
        standby.execute("UPDATE orders SET r = 'EU' WHERE id = 1");
        sync.catchUp().stop();
        assertThat(sync.retries()).isEmpty();
        standby.execute("DELETE FROM orders WHERE id = 2");
        sync.start().catchUp();
        assertTargetEquals(standby);
    }

    @Test
    @Tag("long")
    void amongSeveralHostsThePrimaryIsRead() {
        String standbyFirst = primary.url()
                .replace(
                        "@",
                        "@%s:%d,"
                                .formatted(
                                        standby.server().host(),
                                        standby.server().port()));
        sync.urls(standbyFirst + "?target_session_attrs=standby", target.url());
        assertThat(check()).contains("Name that host alone");

        sync.urls(standbyFirst, target.url()).start().catchUp();

        assertTargetEquals(primary);
        assertThat(standby.query("SELECT slot_name FROM pg_replication_slots")).isEmpty();
    }

    /** Its pg_current_snapshot() takes the open transaction for one that has ended. */
    @Test
    @Tag("long")
    void aReadBackDoesNotReuseASnapshotFromBeforeItsCommit() throws SQLException {
        if (isRefusedAsTooOld()) {
            return;
        }
        start();
        try (Connection slow = primary.connect()) {
            Sql.execute(slow, "BEGIN; UPDATE orders SET r = 'EU' WHERE id = 3");
            primary.execute("UPDATE orders SET r = 'EU' WHERE id = 2");
            sync.await(
                    "the first is read back",
                    () -> target.query("SELECT id FROM orders").contains("2"));
            Sql.execute(slow, "COMMIT");
        }
        awaitReplay();
        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void restartsAndALostPrimaryAreWaitedOutAndAnInvalidatedSlotIsExplained() {
        if (isRefusedAsTooOld()) {
            return;
        }
        start();
        standby.disconnect();
        standby.server().restart();
        primary.execute("UPDATE orders SET r = 'EU'");
        awaitReplay();
        sync.catchUp().assertTargetEqualsSource();

        primary.disconnect();
        primary.server().stop();
        Wait.until("the lag grows", () -> status("2s").exitCode() == 1);
        assertThat(status("2s").output()).contains("not connected to its primary");
        primary.server().start();
        sync.stop();

        set(standby, "hot_standby_feedback", "off");
        assertThat(check()).contains("SERVER_SETTING", "hot_standby_feedback = on");
        Wait.until("a vacuum conflicts with the slot", () -> {
            primary.execute("CREATE TABLE passing (id integer); DROP TABLE passing");
            primary.execute("VACUUM pg_class");
            return standby.value("SELECT conflicting FROM pg_replication_slots").equals("t");
        });
        set(standby, "hot_standby_feedback", "on");
        sync.start().assertRefuses(ErrorCode.POSITION_LOST, "invalidated", "hot_standby_feedback");
        assertThat(Cli.runHere("remove", sync.file()).output()).contains("Dropped the slot", "Left the publication");
    }

    /** Replay loses the command numbers that tell the two apart on a primary. */
    @Test
    @Tag("long")
    void anEmptyNewPartitionIsFollowedAndOneAttachedWithRowsIsNot() {
        if (isRefusedAsTooOld()) {
            return;
        }
        primary.execute("CREATE TABLE events (id integer PRIMARY KEY) PARTITION BY RANGE (id)");
        sync.wholeTable("events").stoppingAtDdl();
        start("orders, events");
        primary.execute("CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10)");
        awaitReplay();
        sync.catchUp().stop().start().catchUp().awaitCheckpoints(2);
        primary.execute("INSERT INTO events VALUES (1)");
        awaitReplay();
        sync.catchUp().assertTargetEqualsSource();

        primary.execute("""
                CREATE TABLE events_2 (LIKE events INCLUDING ALL); INSERT INTO events_2 VALUES (11);
                ALTER TABLE events ATTACH PARTITION events_2 FOR VALUES FROM (10) TO (20)
                """);
        sync.assertRefuses(ErrorCode.SCHEMA_CHANGED, "may have been attached");
    }

    /** The look at the catalog that the other commit causes does not list the first transaction as open. */
    @Test
    @Tag("long")
    void aColumnArrivesWithItsValuesThoughALookFellInsideItsTransaction() throws SQLException {
        if (isRefusedAsTooOld()) {
            return;
        }
        primary.execute("CREATE TABLE events (id integer PRIMARY KEY)");
        sync.wholeTable("events");
        start("orders, events");
        try (Connection slow = primary.connect()) {
            Sql.execute(slow, "BEGIN; ALTER TABLE orders ADD note text; UPDATE orders SET note = 'x'");
            primary.execute("INSERT INTO events VALUES (1)");
            sync.await("the other commit arrives", () -> target.number("SELECT count(*) FROM events") == 1);
            Sql.execute(slow, "COMMIT");
        }
        sync.await("the column arrives", () -> target.columns("orders").contains("note"));
        sync.catchUp().assertTargetEqualsSource();
    }

    private boolean isRefusedAsTooOld() {
        boolean old = standby.server().majorVersion() < 16;
        assertThat(check().contains("only from Postgres 16")).isEqualTo(old);
        return old;
    }

    private void start() {
        start("orders");
    }

    private void start(String tables) {
        primary.execute("CREATE PUBLICATION everyone FOR TABLE " + tables);
        awaitReplay();
        sync.onSource("publication", "everyone").start().await("the slot is made", () -> {
            primary.execute("SELECT pg_log_standby_snapshot()");
            return standby.number("SELECT count(confirmed_flush_lsn) FROM pg_replication_slots") == 1;
        });
        sync.catchUp().assertTargetEqualsSource();
    }

    private Cli.Result status(String maxLag) {
        return Cli.runHere("status", sync.file(), "--max-lag", maxLag);
    }
}
