package io.penstock.tests.benchmark;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.servers.VitessCluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The standard workload on two shards, written straight to each mysqld so that vtgate need not parse every row. */
final class VitessOrders implements Workload {
    private static final int ROUTED_KEYS = 100;

    final VitessCluster cluster;

    private final List<ShardOrders> shards;

    VitessOrders(VitessCluster cluster, Size size) {
        this.cluster = cluster;

        shards = cluster.shards().stream()
                .map(shard -> new ShardOrders(Database.plain(cluster.shardUrl(shard)), shard, size))
                .toList();
    }

    @Override
    public Database source() {
        return Database.plain(cluster.url());
    }

    @Override
    public String table() {
        return shards.get(0).table();
    }

    @Override
    public String key() {
        return shards.get(0).key();
    }

    @Override
    public String filter() {
        return shards.get(0).filter();
    }

    @Override
    public String targetColumns() {
        return shards.get(0).targetColumns();
    }

    @Override
    public String flinkColumns() {
        return shards.get(0).flinkColumns();
    }

    @Override
    public void load() throws SQLException {
        for (ShardOrders shard : shards) {
            shard.load();
        }
        cluster.reloadSchema();
        cluster.setVindexes(Map.of(table(), List.of(key())));
        requireRowsWhereVtgateLooks();
    }

    @Override
    public void logOldRows() {
        // The stock binlog_row_image has them.
    }

    @Override
    public long writeMarker() throws SQLException {
        long key = 0;
        for (ShardOrders shard : shards) {
            key = shard.writeMarker();
        }
        return key;
    }

    @Override
    public void writeBacklog() throws SQLException {
        for (ShardOrders shard : shards) {
            shard.writeBacklog();
        }
    }

    private void requireRowsWhereVtgateLooks() throws SQLException {
        String query = IntStream.rangeClosed(1, ROUTED_KEYS)
                .mapToObj(String::valueOf)
                .collect(joining(",", "SELECT count(*) FROM %s WHERE %s IN (".formatted(table(), key()), ")"));
        try (Connection connection = cluster.connect()) {
            if (Database.queryLong(connection, query) != ROUTED_KEYS) {
                throw new IllegalStateException("The rows are not on the shards that their vindex names");
            }
        }
    }

    @Override
    public Size size() {
        return shards.get(0).size();
    }

    @Override
    public void deleteMarker() throws SQLException {
        for (ShardOrders shard : shards) {
            shard.deleteMarker();
        }
    }
}
