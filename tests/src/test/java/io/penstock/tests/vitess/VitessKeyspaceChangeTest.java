package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TrustStores;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Unsharded clusters of the test's own, whose keyspace or vtgate changes. */
@Tag("long")
class VitessKeyspaceChangeTest {
    @Test
    void aKeyspaceIsShardedUnderARunningJob() {
        try (VitessCluster cluster = Servers.newUnshardedVitess();
                Orders orders = new Orders(cluster)) {
            orders.insertMany(10, 8);
            Sync sync = orders.sync.start().catchUp();

            cluster.shard(Map.of("orders", List.of("tenant")));
            orders.insert(1, Orders.LOW_TENANT, "EU", "");
            orders.insert(1, Orders.HIGH_TENANT, "EU", "");

            sync.catchUp().assertTargetEqualsSource();
        }
    }

    @Test
    void aTableThatIsMovedAwayStopsTheJobUntilItIsMovedBack() {
        try (VitessCluster cluster = Servers.newUnshardedVitess();
                Orders orders = new Orders(cluster)) {
            orders.execute("CREATE TABLE stays (id int PRIMARY KEY)");
            orders.insertMany(0, 8);
            try (LogProbe other =
                    new LogProbe(orders.sync.rival().without("orders").wholeTable("stays"))) {
                Sync sync = orders.sync.start().catchUp().awaitCheckpoints(2);

                cluster.moveAway("orders");

                sync.assertRefuses(ErrorCode.UNSUPPORTED_TABLE, "Cannot follow orders", "MoveTables");
                assertThat(Cli.runHere("check", sync.file()).output()).contains("Cannot follow orders", "MoveTables");
                orders.execute("INSERT INTO stays VALUES (1)");
                assertThat(other.catchUp().idsOf("stays")).containsExactly("1");

                Wait.patiently("vtgate routes the table to its new keyspace")
                        .ignoreExceptions()
                        .untilAsserted(() -> orders.execute("UPDATE orders SET note = 'written elsewhere'"));
                cluster.moveBack();
                sync.start().catchUp();
                assertThat(orders.target.query("SELECT DISTINCT note FROM orders"))
                        .containsExactly("written elsewhere");
            }
        }
    }

    @Test
    void aVtgateThatIgnoresSetIsRefusedUnlessTheShardIsInUtc() {
        try (VitessCluster cluster = Servers.newUnshardedVitess();
                Orders orders = new Orders(cluster)) {
            cluster.restartVtgateWith("--enable-system-settings=false");

            assertThat(Cli.runHere("check", orders.sync.file()).lastLine())
                    .contains("SERVER_SETTING", "vtgate ignores SET");

            new MysqlDatabase(() -> cluster.connectShard("0")).inOwnSession("SET GLOBAL time_zone = '+00:00'");
            cluster.restartTablet("0");
            assertThat(Cli.runHere("check", orders.sync.file()).lastLine()).isEqualTo("No problems found.");
        }
    }

    @Test
    void theStreamShowsTheClientsCertificate() {
        try (VitessCluster cluster = Servers.newUnshardedVitess();
                Orders orders = new Orders(cluster)) {
            cluster.restartVtgateWith("--grpc-ca=" + cluster.caCertificate());
            String parameters = "sslmode=require&grpc-port=" + cluster.grpcPort();

            orders.streamThrough(parameters);
            assertThat(Cli.runHere("check", orders.sync.file()).exitCode()).isNotZero();

            // The server's own key, which its authority has signed.
            orders.streamThrough("%s&clientCertificateKeyStoreUrl=file:%s&clientCertificateKeyStorePassword=%s"
                    .formatted(parameters, cluster.caCertificate().resolveSibling("server.p12"), TrustStores.PASSWORD));
            assertThat(Cli.runHere("check", orders.sync.file()).lastLine()).isEqualTo("No problems found.");
        }
    }
}
