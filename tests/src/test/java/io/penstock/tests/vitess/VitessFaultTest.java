package io.penstock.tests.vitess;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.faults.FaultSuite;
import io.penstock.tests.faults.Site;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Random;

class VitessFaultTest extends FaultSuite {
    @Override
    protected Site newSite() {
        VitessCluster cluster = Servers.newVitess();
        ShardedTables tables = new ShardedTables(cluster, true);
        return new Site() {
            @Override
            public Engine engine() {
                return new VitessTestEngine(true);
            }

            @Override
            public TestDatabase database() {
                return tables;
            }

            @Override
            public String url() {
                return cluster.url() + "&sslmode=disable";
            }

            @Override
            public List<Integer> ports() {
                return List.of(cluster.sqlPort(), cluster.grpcPort());
            }

            @Override
            public void restart(Random random) {
                if (random.nextBoolean()) {
                    cluster.restartVtgate();
                } else {
                    cluster.restartTablet(cluster.shards().get(random.nextInt(2)));
                }
            }

            @Override
            public void failOver() {
                cluster.addReplicas();
                cluster.reparent(cluster.shards().get(0));
            }

            @Override
            public void close() {
                cluster.close();
            }
        };
    }
}
