package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.position.Phase;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Status;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Aurora is played by a database in which the functions that it is reported to lack have other names. */
class ManagedServerTest extends PostgresFixture {
    @BeforeEach
    void createTable() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, big text); ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders VALUES (1, 'EU', ''), (2, 'US', repeat('x', 10000))
                """);
        sync.table("orders", "r = 'EU'");
    }

    @Test
    @Tag("long")
    void aPrimaryNeedsNoFunctionForStandbysOrForTheLogsFiles() {
        Stream.of(
                        "pg_last_wal_replay_lsn",
                        "pg_last_wal_receive_lsn",
                        "pg_last_xact_replay_timestamp",
                        "pg_is_wal_replay_paused",
                        "pg_walfile_name")
                .forEach(function -> source.execute("ALTER FUNCTION %1$s RENAME TO no_%1$s".formatted(function)));
        sync.start()
                .await(
                        "it is live",
                        () -> sync.progress() != null && sync.progress().phase() == Phase.LIVE);

        source.execute("UPDATE orders SET r = 'EU'; ALTER TABLE orders ADD note text");
        sync.await("the column arrives", () -> target.columns("orders").contains("note"))
                .catchUp()
                .assertTargetEqualsSource();
        assertThat(Status.of(sync, "1h").exitCode()).isZero();
    }

    @Test
    void checkFindsWhatARunWouldLack() {
        String role = newRole("REPLICATION");
        source.execute("""
                GRANT CREATE ON DATABASE %2$s TO %1$s; ALTER TABLE orders OWNER TO %1$s;
                CREATE SCHEMA aside; CREATE EXTENSION ltree SCHEMA aside; CREATE TABLE nodes (path aside.ltree PRIMARY KEY); ALTER TABLE nodes OWNER TO %1$s;
                REVOKE EXECUTE ON FUNCTION pg_current_wal_insert_lsn, pg_create_logical_replication_slot FROM PUBLIC
                """.formatted(role, source.name()));
        Cli.Result result = Cli.runHere(
                "check",
                sync.wholeTable("nodes").urls(urlAs(role, source), target.url()).file());

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.output())
                .contains(
                        "pg_current_wal_insert_lsn",
                        "GRANT EXECUTE ON FUNCTION pg_create_logical_replication_slot",
                        "schema aside");
    }
}
