package io.penstock.tests.benchmark;

import java.sql.SQLException;

class MysqlOrders extends Orders {
    // MySQL 9.6 has no md5().
    private static final String INSERT = """
            INSERT INTO orders
            WITH RECURSIVE ids (id) AS (%s)
            SELECT id, id * 7919 %% 100000, %s, 'new',
                   id * 31 %% 100000 / 100.0, left(sha2(id, 384), 80), at, at
            FROM (SELECT id, TIMESTAMP '2025-01-01 00:00:00' + INTERVAL id * 1000003 MICROSECOND AS at FROM ids) moment
            """;

    MysqlOrders(Database source, Size size) {
        super(source, size);
    }

    @Override
    String sourceColumns() {
        return targetColumns().replace("timestamp", "datetime");
    }

    @Override
    String insert(long first, long last) {
        return INSERT.formatted(ids(first, last), region("elt(id % 4 + 1, 'EU', 'US', 'APAC', 'LATAM')"));
    }

    /** Returns the query for the keys to insert, which may call itself {@code ids}. */
    String ids(long first, long last) {
        return "SELECT CAST(%d AS DECIMAL(18)) UNION ALL SELECT id + 1 FROM ids WHERE id < %d".formatted(first, last);
    }

    @Override
    String sessionSettings() {
        return "SET cte_max_recursion_depth = 1000000";
    }

    @Override
    void settleAfterLoad() throws SQLException {
        source().execute("ANALYZE LOCAL TABLE orders");
        settleAfterBacklog();
    }

    @Override
    void settleAfterBacklog() throws SQLException {
        // Writes the table's dirty pages, as a checkpoint does on Postgres.
        source().execute("FLUSH TABLES orders FOR EXPORT", "UNLOCK TABLES");
    }

    @Override
    public void logOldRows() {
        // The stock binlog_row_image has them.
    }
}
