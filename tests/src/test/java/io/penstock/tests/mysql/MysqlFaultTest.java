package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.faults.FaultSuite;
import io.penstock.tests.faults.Site;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.Random;

class MysqlFaultTest extends FaultSuite {
    @Override
    protected Site newSite() {
        MysqlDatabase first = MysqlDatabase.source(Servers.newMysqlProper(MysqlFixture.DURABLE));
        first.inOwnSession("CREATE USER everywhere IDENTIFIED BY 'everywhere'", "GRANT ALL ON *.* TO everywhere");
        return new Site() {
            private volatile MysqlDatabase primary = first;

            @Override
            public Engine engine() {
                return new MysqlTestEngine(primary.server());
            }

            @Override
            public TestDatabase database() {
                return new PlainRows(primary);
            }

            @Override
            public String url() {
                return primary.server().url(primary.name(), "everywhere", "everywhere") + "?sslmode=disable";
            }

            @Override
            public List<Integer> ports() {
                return List.of(primary.server().port());
            }

            @Override
            public void restart(Random random) {
                primary.server().restart();
            }

            /** The replica may lack the last commits. */
            @Override
            public void failOver() {
                MysqlDatabase replica = new MysqlDatabase(Servers.newMysqlProper(MysqlFixture.DURABLE), "");
                replica.inOwnSession(
                        "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'everywhere', SOURCE_PASSWORD = 'everywhere', SOURCE_SSL = 1, SOURCE_AUTO_POSITION = 1"
                                .formatted(
                                        primary.server().host(),
                                        primary.server().port()),
                        "START REPLICA");
                for (int round = 0; round < 2; round++) {
                    String executed = primary.value("SELECT @@global.gtid_executed");
                    Wait.until(
                            "the replica is current",
                            () -> replica.number("SELECT gtid_subset('%s', @@global.gtid_executed)".formatted(executed))
                                    == 1);
                }
                primary.server().close();
                replica.inOwnSession("STOP REPLICA", "RESET REPLICA ALL");
                primary = new MysqlDatabase(replica.server(), primary.name());
            }

            @Override
            public void close() {
                primary.server().close();
            }
        };
    }
}
