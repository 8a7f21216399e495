package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** A primary and a streaming standby of the test's own. The pipeline begins with the primary as its source. */
abstract class StandbyFixture {
    PostgresDatabase primary;
    PostgresDatabase standby;
    PostgresDatabase target;
    Sync sync;

    void startServers(Map<String, String> standbySettings) {
        primary = PostgresDatabase.source(Servers.newPostgres(Map.of()));
        primary.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, big text); ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders VALUES (1, 'EU', ''), (2, 'US', repeat('x', 10000)), (3, 'US', repeat('y', 10000))
                """);
        standby = primary.on(Servers.newPostgres(Map.of()));
        standby.server().becomeStandbyOf(primary.server(), standbySettings);
        target = PostgresDatabase.target(Servers.sharedPostgres());
        sync = new Sync(primary, target).table("orders", "r = 'EU'");
    }

    @AfterEach
    void stopServers() {
        sync.close();
        target.release();
        standby.server().close();
        primary.server().close();
    }

    void awaitReplay() {
        String lsn = primary.value("SELECT pg_current_wal_flush_lsn()");
        Wait.until(
                "the standby has replayed",
                () -> standby.value("SELECT pg_last_wal_replay_lsn() >= '%s'".formatted(lsn))
                        .equals("t"));
    }

    void assertTargetEquals(PostgresDatabase source) {
        assertThat(target.rows("orders", "*", "true")).isNotEmpty().isEqualTo(source.rows("orders", "*", "r = 'EU'"));
    }

    String check() {
        return Cli.runHere("check", sync.file()).output();
    }

    static void set(PostgresDatabase server, String setting, String value) {
        server.execute("ALTER SYSTEM SET %s = '%s'".formatted(setting, value));
        server.execute("SELECT pg_reload_conf()");
        Wait.until("the setting holds", () -> server.value("SHOW " + setting).equals(value));
    }
}
