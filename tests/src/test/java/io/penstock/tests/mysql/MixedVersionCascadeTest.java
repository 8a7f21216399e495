package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Wait;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MySQL 9.6 logs the cascades of its own sessions, and not those of what an older primary sends it. */
@Tag("long")
class MixedVersionCascadeTest extends MysqlFixture {
    @Test
    void eachEventSaysWhetherItsCascadesAreLogged() {
        MysqlDatabase primary = MysqlDatabase.source(own(Servers.newMysqlOf("8.4")));
        MysqlServer replica = own(Servers.newMysqlOf("9"));
        primary.execute("""
                CREATE TABLE customers (id integer PRIMARY KEY);
                CREATE TABLE orders (id integer PRIMARY KEY, customer integer, FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE);
                INSERT INTO customers VALUES (1), (2), (3); INSERT INTO orders VALUES (1, 1), (2, 2), (3, 3)""");
        primary.inOwnSession("CREATE USER copier IDENTIFIED BY 'copier'", "GRANT REPLICATION SLAVE ON *.* TO copier");
        new MysqlDatabase(replica, "")
                .inOwnSession(
                        "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'copier', SOURCE_PASSWORD = 'copier', SOURCE_SSL = 1"
                                .formatted(
                                        primary.server().host(),
                                        primary.server().port()),
                        "START REPLICA");
        useSource(new MysqlDatabase(replica, primary.name()));
        awaitOrders(3);
        sync.wholeTable("orders").start().catchUp();

        primary.execute("DELETE FROM customers WHERE id = 1");
        awaitOrders(2);
        sync.catchUp().assertTargetEqualsSource();

        // From here on, a table that had to be copied again would stop the job.
        sync.stop().stoppingAtDdl().start();
        primary.inOwnSession(
                "TRUNCATE orders", "CREATE INDEX by_both ON orders (customer, id)", "INSERT INTO orders VALUES (2, 2)");
        awaitOrders(1);
        sync.catchUp().assertTargetEqualsSource();
        source.execute("DELETE FROM customers WHERE id = 2");
        sync.catchUp();
        assertThat(targetIds()).isEmpty();
        primary.release();
    }

    private void awaitOrders(int count) {
        Wait.patiently("the replica is current")
                .ignoreExceptions()
                .until(() -> source.query("SELECT id FROM orders").size() == count);
    }
}
