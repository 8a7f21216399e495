package io.penstock.tests.operations;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A pipeline of one filtered table, between new databases of the shared Postgres. */
abstract class OrdersFixture {
    PostgresDatabase source;
    PostgresDatabase target;
    Sync sync;

    @BeforeEach
    void createOrders() {
        source = PostgresDatabase.source(Servers.sharedPostgres());
        target = PostgresDatabase.target(Servers.sharedPostgres());
        source.execute(
                "CREATE TABLE orders (id serial PRIMARY KEY, region text); INSERT INTO orders (region) VALUES ('EU'), ('US')");
        sync = new Sync(source, target).table("orders", "region = 'EU'");
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    void addOrder() {
        source.execute("INSERT INTO orders (region) VALUES ('EU')");
    }

    boolean targetIsCurrent() {
        return sync.difference("orders", "*").isEmpty();
    }
}
