package io.penstock.tests.benchmark;

import io.penstock.tests.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** Flink CDC's SQL connector with a WHERE clause and Flink's JDBC sink, tuned for throughput. */
public record FlinkCdcScript(Database source, Database target, String table, String flinkColumns, String filter) {
    // A backfill holds each chunk in the heap. Without one some changes arrive twice, which upserts absorb.
    private static final String SOURCE_TABLE = """
            CREATE TABLE source_table (%s) WITH (
              %s,
              'hostname' = '%s', 'port' = '%d', 'username' = '%s', 'password' = '%s',
              'database-name' = '%s', 'table-name' = '%s',
              'scan.incremental.snapshot.enabled' = 'true',
              'scan.incremental.snapshot.chunk.size' = '50000',
              'scan.incremental.snapshot.backfill.skip' = 'true',
              'debezium.max.batch.size' = '8192',
              'debezium.max.queue.size' = '32768',
              'debezium.poll.interval.ms' = '10');
            """;

    private static final String POSTGRES_OPTIONS = """
            'connector' = 'postgres-cdc', 'schema-name' = 'public',
            'slot.name' = 'flink_cdc', 'decoding.plugin.name' = 'pgoutput'""";

    private static final String MYSQL_OPTIONS = """
            'connector' = 'mysql-cdc', 'server-id' = '5400-5404', 'server-time-zone' = '%s',
            'jdbc.properties.useSSL' = 'false', 'jdbc.properties.allowPublicKeyRetrieval' = 'true'""";

    private static final String TARGET_TABLE = """
            CREATE TABLE target_table (%s) WITH (
              'connector' = 'jdbc',
              'url' = '%s&reWriteBatchedInserts=true&rewriteBatchedStatements=true', 'username' = '%s', 'password' = '%s', 'table-name' = '%s',
              'sink.buffer-flush.max-rows' = '5000',
              'sink.buffer-flush.interval' = '200ms');
            """;

    String text() throws SQLException {
        return SOURCE_TABLE.formatted(
                        flinkColumns,
                        engineOptions(),
                        source.url().getHost(),
                        source.url().getPort(),
                        source.user(),
                        source.password(),
                        source.name(),
                        table)
                + TARGET_TABLE.formatted(flinkColumns, target.jdbcUrl(), target.user(), target.password(), table)
                + "INSERT INTO target_table SELECT * FROM source_table WHERE " + filter;
    }

    private String engineOptions() throws SQLException {
        if (source.isPostgres()) {
            return POSTGRES_OPTIONS;
        }
        try (Connection connection = source.connect()) {
            return MYSQL_OPTIONS.formatted(
                    Sql.query(connection, "SELECT @@global.time_zone").get(0));
        }
    }
}
