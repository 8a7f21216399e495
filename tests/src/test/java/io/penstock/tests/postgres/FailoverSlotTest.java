package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The primary is lost, and its standby is promoted. Before Postgres 17, each test finds that failover=true is refused. */
class FailoverSlotTest extends StandbyFixture {
    @BeforeEach
    void startServers() {
        startServers(Map.of("hot_standby_feedback", "on"));
    }

    @Test
    @Tag("long")
    void aSyncedSlotCarriesThePipelineOver() throws SQLException {
        if (isRefusedAsTooOld()) {
            return;
        }
        assertThat(check()).contains("as a failover slot", "synchronized_standby_slots is empty", "= 'standby';");
        set(primary, "synchronized_standby_slots", "standby");
        assertThat(check())
                .contains("only as far as standby has it")
                .doesNotContainPattern("Warning(?!: nothing limits the log)");
        sync.start().catchUp();
        syncSlot();

        primary.execute("UPDATE orders SET r = 'EU' WHERE id = 2");
        sync.catchUp();
        try (Connection blocker = target.connect()) {
            Sql.execute(blocker, "BEGIN; LOCK orders");
            primary.execute("INSERT INTO orders VALUES (4, 'EU', ''); DELETE FROM orders WHERE id = 1");
            awaitReplay();
            primary.server().stop();
            sync.crash();
        }
        sync.urls(standby.url(), target.url());
        assertThat(check()).contains("UNREACHABLE", "Promote the standby");

        standby.execute("SELECT pg_promote()");
        standby.execute("UPDATE orders SET r = 'EU' WHERE id = 3");
        set(standby, "synchronized_standby_slots", "gone");
        sync.start();
        assertThat(Cli.runHere("status", sync.file()).output()).contains("gone, in synchronized_standby_slots");
        set(standby, "synchronized_standby_slots", "");
        sync.catchUp();
        assertTargetEquals(standby);
        assertThat(target.query("SELECT id FROM orders ORDER BY id")).containsExactly("2", "3", "4");
    }

    @Test
    @Tag("long")
    void anOlderSlotBecomesOneAndAStandbyThatWasBehindIsRefused() {
        if (isRefusedAsTooOld()) {
            return;
        }
        sync.urls(primary.url() + "?failover=false", target.url())
                .start()
                .catchUp()
                .stop();
        String failover = "SELECT failover FROM pg_replication_slots WHERE slot_type = 'logical'";
        assertThat(primary.value(failover)).isEqualTo("f");
        sync.urls(primary.url(), target.url()).start();
        sync.await("the slot is altered", () -> primary.value(failover).equals("t"));
        syncSlot();

        standby.disconnect();
        standby.server().stop();
        primary.execute("INSERT INTO orders VALUES (4, 'EU', '')");
        sync.catchUp().stop();

        promoteAlone().assertRefuses(ErrorCode.POSITION_LOST, "promoted from an earlier point");
    }

    /** The stream waits for the standby, but a query does not. */
    @Test
    @Tag("long")
    void aRowThatWasReadBackAndNeverReachedTheStandbyIsRefused() throws SQLException {
        if (isRefusedAsTooOld()) {
            return;
        }
        set(primary, "synchronized_standby_slots", "standby");
        sync.start().catchUp();
        syncSlot();

        try (Connection blocker = target.connect()) {
            Sql.execute(blocker, "BEGIN; LOCK orders");
            primary.execute("INSERT INTO orders VALUES (4, 'EU', '')");
            sync.await(
                    "the job is held up",
                    () -> target.number(
                                    "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'orders'::regclass")
                            > 0);
            primary.execute("UPDATE orders SET r = 'EU' WHERE id = 2");
            String lsn = primary.value("SELECT pg_current_wal_flush_lsn()");
            sync.await(
                    "both have been sent that",
                    () -> primary.number(
                                    "SELECT count(*) FROM pg_stat_replication WHERE sent_lsn >= '%s'".formatted(lsn))
                            == 2);
            set(standby, "primary_conninfo", "");
            Wait.until("the standby is cut off", () -> primary.number("SELECT count(*) FROM pg_stat_replication") == 1);
            primary.execute("UPDATE orders SET big = 'never replicated' WHERE id = 2");
        }
        sync.await(
                        "the lost value is in the target",
                        () -> target.query("SELECT big FROM orders").contains("never replicated"))
                .crash();

        promoteAlone().assertRefuses(ErrorCode.POSITION_LOST, "while the pipeline was not live");
    }

    private Sync promoteAlone() {
        primary.server().stop();
        standby.server().start();
        standby.execute("SELECT pg_promote()");
        return sync.urls(standby.url(), target.url()).start();
    }

    /** The copy is kept only once the primary's slot has moved past what the standby has already dropped. */
    private void syncSlot() {
        sync.await("the standby has the slot", () -> {
            primary.execute("SELECT pg_log_standby_snapshot()");
            awaitReplay();
            try {
                standby.execute("SELECT pg_sync_replication_slots()");
            } catch (IllegalStateException aheadOfTheStandby) {
                return false;
            }
            return standby.number("SELECT count(*) FROM pg_replication_slots WHERE synced AND NOT temporary") == 1;
        });
    }

    private boolean isRefusedAsTooOld() {
        boolean old = primary.server().majorVersion() < 17;
        sync.urls(primary.url() + "?failover=true", target.url());
        assertThat(check().contains("Cannot have a failover slot")).isEqualTo(old);
        return old;
    }
}
