package io.penstock.tests.benchmark;

import java.sql.SQLException;

class PostgresOrders extends Orders {
    private static final String INSERT = """
            INSERT INTO orders
            SELECT id, id * 7919 %% 100000, (ARRAY['EU', 'US', 'APAC', 'LATAM'])[id %% 4 + 1], 'new',
                   id * 31 %% 100000 / 100.0, left(md5('a' || id) || md5('b' || id) || md5('c' || id), 80), at, at
            FROM generate_series(%d::bigint, %d) id,
                 LATERAL (SELECT timestamp '2025-01-01' + id * interval '1.000003 seconds' AS at) moment
            """;

    PostgresOrders(Database source, int rows, int changes) {
        super(source, rows, changes);
    }

    @Override
    String sourceColumns() {
        return targetColumns();
    }

    @Override
    String insert(long first, long last) {
        return INSERT.formatted(first, last);
    }

    @Override
    String sessionSettings() {
        return "SET enable_seqscan = off";
    }

    @Override
    void settleAfterLoad() throws SQLException {
        source().execute("VACUUM ANALYZE orders", "CHECKPOINT");
    }

    @Override
    void settleAfterBacklog() throws SQLException {
        source().execute("CHECKPOINT");
    }

    @Override
    public void logOldRows() throws SQLException {
        source().execute("ALTER TABLE orders REPLICA IDENTITY FULL");
    }
}
