package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Clusters of the test's own, which are restarted, resharded, stalled and purged. Each is slow to start, and so shows several things. */
@Tag("long")
class VitessClusterChangeTest {
    @Test
    void killsRestartsAndAReshardUnderLoadLoseNothing() throws Exception {
        try (VitessCluster cluster = Servers.newVitess();
                Orders orders = new Orders(cluster)) {
            Sync sync = orders.sync;
            orders.insertMany(0, 120_000);
            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<Void> load =
                    CompletableFuture.runAsync(() -> write(cluster, writing), work -> new Thread(work, "load").start());
            try {
                sync.withoutPeriodicCheckpoints()
                        .parallelism(2)
                        .start()
                        .awaitProgress("the copy has begun", progress -> progress.copiedRows() > 0)
                        .crash();
                sync.start().catchUp();
                long copied = sync.progress().copiedRows();
                cluster.restartVtgate();
                awaitMoreMoves(sync);
                cluster.restartTablet("-80");
                awaitMoreMoves(sync);

                cluster.startReshard();
                cluster.switchTraffic();
                awaitMoreMoves(sync);
                // The checkpoint is from before the reshard, and the target from after it.
                sync.crash().parallelism(3).start();
                awaitMoreMoves(sync);
                sync.stop().start();
                awaitMoreMoves(sync);
                assertThat(sync.progress().copiedRows()).isEqualTo(copied);
                assertThat(sync.progress().position()).contains("80-c0=", "c0-=");
            } finally {
                writing.set(false);
            }
            load.get();
            sync.catchUp().assertTargetEqualsSource();
        }
    }

    @Test
    void aStalledShardAndAPurgedOneAreNoticedBehindHeartbeats() {
        try (VitessCluster cluster = Servers.newVitess();
                Orders orders = new Orders(cluster)) {
            MysqlDatabase primary = new MysqlDatabase(() -> cluster.connectShard("80-"));
            MysqlDatabase replica = new MysqlDatabase(() -> cluster.connectReplica("80-"));
            cluster.addReplicas();
            orders.streamThrough("grpc-port=%d&tablet-type=replica&stall-timeout=3".formatted(cluster.grpcPort()));
            Sync sync = orders.sync.start().catchUp();

            replica.inOwnSession(
                    "STOP REPLICA SQL_THREAD",
                    "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 3600",
                    "START REPLICA SQL_THREAD");
            orders.insert(1, Orders.HIGH_TENANT, "EU", "");
            orders.insert(2, Orders.LOW_TENANT, "EU", "");
            sync.await(
                    "the stall is noticed",
                    () -> sync.retries().stream()
                            .anyMatch(failure -> failure.getMessage().contains("the shard 80- has newer")));
            assertThat(orders.targetKeys()).containsExactly("2@8");
            replica.inOwnSession(
                    "STOP REPLICA SQL_THREAD",
                    "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 0",
                    "START REPLICA SQL_THREAD");
            sync.catchUp().stop().assertTargetEqualsSource();

            orders.insert(3, Orders.HIGH_TENANT, "EU", "");
            primary.execute("FLUSH BINARY LOGS");
            Wait.until("the older files are purged", () -> {
                List<String> files = primary.query("SHOW BINARY LOGS");
                primary.execute("PURGE BINARY LOGS TO '%s'".formatted(files.get(files.size() - 1)));
                return files.size() == 1;
            });
            primary.release();
            assertThat(Status.of(sync, "1h").text("problems")).contains("80- has purged");
            sync.start().assertRefuses(ErrorCode.POSITION_LOST, "80- has purged");
        }
    }

    @Test
    void anUnshardedKeyspaceFollowsTruncate() {
        try (VitessCluster cluster = Servers.newUnshardedVitess();
                Orders orders = new Orders(cluster)) {
            orders.insertMany(0, 8);
            orders.sync.start().catchUp();

            orders.execute("TRUNCATE TABLE orders");
            orders.insert(9, 1, "EU", "");

            orders.sync.catchUp();
            assertThat(orders.targetKeys()).containsExactly("9@1");
        }
    }

    private static void awaitMoreMoves(Sync sync) {
        long goal = sync.catchUp().progress().movedOut() + 10;
        sync.awaitProgress("more rows have moved out", progress -> progress.movedOut() > goal);
    }

    /** Moves rows across the filter and between shards. What fails while the cluster changes is simply left undone. */
    private static void write(VitessCluster cluster, AtomicBoolean writing) {
        Random random = new Random(1);
        while (writing.get()) {
            try (Connection connection = cluster.connect()) {
                for (int count = 0; count < 100 && writing.get(); count++) {
                    int id = random.nextInt(120_000);
                    Sql.execute(
                            connection,
                            "UPDATE orders SET region = if(region = 'EU', 'US', 'EU') WHERE id IN (%d, %d)"
                                    .formatted(id, id / 2));
                    Sql.execute(connection, "DELETE FROM orders WHERE id = " + id / 3);
                    Sql.execute(
                            connection,
                            "INSERT INTO orders (id, tenant, region) VALUES (%d, %d, 'EU')"
                                    .formatted(id / 3, random.nextInt(97)));
                }
            } catch (SQLException | IllegalStateException away) {
                Wait.patiently("vtgate answers")
                        .ignoreExceptions()
                        .untilAsserted(() -> cluster.connect().close());
            }
        }
    }
}
