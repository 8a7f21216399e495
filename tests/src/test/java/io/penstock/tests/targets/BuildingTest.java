package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.StartOptions;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Indexes are built beside a running job, which may be killed at any point. */
@Tag("long")
class BuildingTest extends TargetFixture {
    private Engine engine;

    private void createOrders(String name) {
        engine = name.equals("postgres") ? new PostgresTestEngine() : new MysqlTestEngine(Servers.sharedMysql());
        between(engine.newSource(), engine.newTarget());
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), u integer, big text); CREATE UNIQUE INDEX by_u ON orders (u); CREATE INDEX by_r ON orders (r)");
        source.execute(engine.omitWhenUnchanged("orders", "big"));
        source.execute(
                "INSERT INTO orders VALUES (1, 'EU', 1, %1$s), (2, 'US', 2, %1$s)".formatted(engine.largeText("x")));
        sync.table("orders", "r = 'EU'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void aBuildThatIsCutShortIsFinishedAndThenTakesRowsFromAnotherMoment(String name) {
        createOrders(name);
        Connection reader = createTablesAndHoldUpTheBuild();
        sync.start().await("the build waits", () -> !waitingBuilds().isEmpty());
        assertThat(Cli.runHere("status", sync.file()).output()).contains("building the index by_");
        sync.crash();
        waitingBuilds()
                .forEach(id -> target.execute(
                        (target instanceof PostgresDatabase ? "SELECT pg_terminate_backend(%s)" : "KILL %s")
                                .formatted(id)));
        Sql.close(reader);

        sync.start().await("all is built", () -> building().isDone());
        assertThat(building().leftOut()).isEmpty();
        assertThat(indexes()).containsExactlyInAnyOrder("by_u unique", "by_r");

        // Row 2 is read back as it ends up, and the batch is full before row 1 has made room for that.
        source.execute("""
                UPDATE orders SET r = 'EU' WHERE id = 2; INSERT INTO orders (id, r) SELECT n + 2, 'EU' FROM %s;
                UPDATE orders SET u = 3 WHERE id = 1; UPDATE orders SET u = 1 WHERE id = 2
                """.formatted(engine.series(40_000)));
        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    void rowsFlowDuringABuildAndRemoveSaysWhatIsMissing() {
        createOrders("postgres");
        Connection reader = createTablesAndHoldUpTheBuild();
        sync.start().catchUp().await("the build waits", () -> !waitingBuilds().isEmpty());

        source.execute("UPDATE orders SET r = 'EU'");
        sync.catchUp().stop().assertTargetEqualsSource();
        CompletableFuture<Cli.Result> removal = CompletableFuture.supplyAsync(() -> Cli.runHere("remove", sync.file()));
        Wait.until("the build is ended", () -> waitingBuilds().isEmpty());
        Sql.close(reader);

        assertThat(removal.join().output()).contains("Did not get to build the index by_u of public.orders.");
        assertThat(indexes()).isEmpty();
    }

    @Test
    void aTableThatWasThereOrWasMadeWithItsKeyAloneGetsNothing() throws InterruptedException {
        createOrders("postgres");
        sync.pipeline()
                .scopes()
                .get(0)
                .targetEngine()
                .progress(Preflight.of(sync.pipeline(), Preflight.State.ABSENT, StartOptions.PLAIN)
                        .scopes()
                        .get(0))
                .claim("earlier");

        assertThat(runUntilCaughtUp()).isEmpty();

        assertThat(indexes()).isEmpty();
        sync.assertTargetEqualsSource();
    }

    /** As a first start does that is killed before its first checkpoint. The build waits until the connection is closed. */
    private Connection createTablesAndHoldUpTheBuild() {
        Preflight preflight = Preflight.of(sync.pipeline(), Preflight.State.ABSENT, StartOptions.PLAIN);
        sync.pipeline()
                .scopes()
                .get(0)
                .targetEngine()
                .progress(preflight.scopes().get(0), preflight.parts().get(0).blueprint())
                .claim("earlier");
        assertThat(indexes()).isEmpty();
        Connection reader = target.connect();
        Sql.execute(reader, target instanceof PostgresDatabase ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : "BEGIN");
        Sql.query(reader, "SELECT id FROM orders");
        return reader;
    }

    private List<String> waitingBuilds() {
        return target.query(
                target instanceof PostgresDatabase
                        ? "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'CREATE%CONCURRENTLY%' AND wait_event_type = 'Lock'"
                        : "SELECT id FROM information_schema.processlist WHERE db = database() AND info LIKE 'ALTER%' AND state LIKE 'Waiting%'");
    }

    private List<String> indexes() {
        return target.query(
                target instanceof PostgresDatabase
                        ? "SELECT concat_ws(' ', indexrelid::regclass, CASE WHEN indisunique THEN 'unique' END, CASE WHEN NOT indisvalid THEN 'invalid' END) FROM pg_index WHERE indrelid = 'orders'::regclass AND NOT indisprimary"
                        : "SELECT concat(index_name, if(non_unique, '', ' unique')) FROM information_schema.statistics WHERE table_schema = database() AND table_name = 'orders' AND index_name <> 'PRIMARY'");
    }
}
