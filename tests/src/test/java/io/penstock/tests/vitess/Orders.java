package io.penstock.tests.vitess;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A table of orders that is written and read through vtgate, sharded by tenant, and a pipeline of it into Postgres. */
final class Orders implements TestDatabase, AutoCloseable {
    /** Their rows are on -80 and on 80-. */
    static final int LOW_TENANT = 8;

    static final int HIGH_TENANT = 4;

    final VitessCluster cluster;
    final TestDatabase target = new PlainRows(PostgresDatabase.target(Servers.sharedPostgres()));
    final Sync sync;
    private Connection shared;

    Orders(VitessCluster cluster) {
        this.cluster = cluster;
        execute("CREATE TABLE orders (id integer PRIMARY KEY, tenant integer NOT NULL, region varchar(8), note text)");
        cluster.setVindexes(Map.of("orders", List.of("tenant")));
        this.sync = new Sync(this, target).table("orders", "region = 'EU'");
    }

    void insert(int id, int tenant, String region, String note) {
        execute("INSERT INTO orders (id, tenant, region, note) VALUES (%d, %d, '%s', '%s')"
                .formatted(id, tenant, region, note));
    }

    /** For the tenants in turn, every other four of them in the EU. */
    void insertMany(int firstId, int count) {
        for (int from = 0; from < count; from += 5000) {
            execute(IntStream.range(firstId + from, firstId + Math.min(count, from + 5000))
                    .mapToObj(id ->
                            "(%d, %d, '%s', '%s')".formatted(id, id % 97, id % 8 < 4 ? "EU" : "US", "x".repeat(50)))
                    .collect(joining(", ", "INSERT INTO orders (id, tenant, region, note) VALUES ", "")));
        }
    }

    List<String> targetKeys() {
        return target.query("SELECT id || '@' || tenant FROM orders ORDER BY id, tenant");
    }

    void streamThrough(String parameters) {
        sync.urls(url().replaceFirst("\\?.*", "?" + parameters), target.url());
    }

    @Override
    public String url() {
        return cluster.url();
    }

    @Override
    public Connection connect() {
        Connection connection = cluster.connect();
        Sql.execute(connection, "SET workload = olap");
        return connection;
    }

    @Override
    public void execute(String sql) {
        if (shared == null) {
            shared = cluster.connect();
        }
        Sql.execute(shared, sql);
    }

    @Override
    public List<String> query(String sql) {
        Connection connection = connect();
        try {
            return Sql.query(connection, sql);
        } finally {
            Sql.close(connection);
        }
    }

    @Override
    public List<String> rows(String table, String columns, String where) {
        return new PlainRows(this).rows(table, columns, where);
    }

    @Override
    public void release() {
        if (shared != null) {
            Sql.close(shared);
            shared = null;
        }
    }

    @Override
    public void close() {
        sync.close();
        release();
        execute("DROP TABLE IF EXISTS orders");
        release();
        target.release();
    }

    @Override
    public void disconnect() {
        release();
    }
}
