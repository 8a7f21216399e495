package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.faults.FaultSuite;
import io.penstock.tests.faults.Site;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PostgresFaultTest extends FaultSuite {
    // So that the server soon lets go of a slot whose reader has vanished.
    private static final Map<String, String> SETTINGS =
            Map.of("wal_sender_timeout", "3s", "hot_standby_feedback", "on");

    @Test
    void aDozenFaultsLoseNothing() {
        runShort();
    }

    @Override
    protected Site newSite() {
        return new Site() {
            private volatile PostgresDatabase primary = PostgresDatabase.source(Servers.newPostgres(SETTINGS));

            @Override
            public Engine engine() {
                return new PostgresTestEngine();
            }

            @Override
            public TestDatabase database() {
                return new PlainRows(primary);
            }

            @Override
            public String url() {
                return primary.url() + "?sslmode=disable";
            }

            @Override
            public List<Integer> ports() {
                return List.of(primary.server().port());
            }

            @Override
            public void restart(Random random) {
                primary.server().restart();
            }

            /** The standby may lack the slot, or the last commits. */
            @Override
            public void failOver() {
                PostgresDatabase standby = primary.on(Servers.newPostgres(Map.of()));
                standby.server().becomeStandbyOf(primary.server(), SETTINGS);
                try {
                    standby.execute("SELECT pg_sync_replication_slots()");
                } catch (IllegalStateException tooOldOrAhead) {
                    standby.disconnect();
                }
                primary.server().close();
                standby.execute("SELECT pg_promote()");
                primary = standby;
            }

            @Override
            public void close() {
                primary.server().close();
            }
        };
    }
}
