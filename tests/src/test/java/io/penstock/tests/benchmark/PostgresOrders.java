package io.penstock.tests.benchmark;

import java.sql.SQLException;

class PostgresOrders extends Orders {
    private static final String INSERT = """
            INSERT INTO %s
            SELECT id, id * 7919 %% 100000, %s, 'new', id * 31 %% 100000 / 100.0, %s, at, at
            FROM generate_series(%d::bigint, %d) id,
                 LATERAL (SELECT timestamp '2025-01-01' + id * interval '1.000003 seconds' AS at) moment
            """;

    private static final String NOTE = "left(md5('a' || id) || md5('b' || id) || md5('c' || id), 80)";
    private static final String WIDE_NOTE =
            "(SELECT string_agg(md5(id || '.' || part), '') FROM generate_series(1, 3200) part)";

    PostgresOrders(Database source, Size size) {
        super(source, size);
    }

    @Override
    String sourceColumns() {
        return targetColumns();
    }

    @Override
    String insert(long first, long last) {
        return INSERT.formatted(
                table(),
                region("(ARRAY['EU', 'US', 'APAC', 'LATAM'])[id % 4 + 1]"),
                size().variant() == Variant.WIDE ? WIDE_NOTE : NOTE,
                first,
                last);
    }

    @Override
    String sessionSettings() {
        return "SET enable_seqscan = off";
    }

    @Override
    void settleAfterLoad() throws SQLException {
        source().execute("VACUUM ANALYZE", "CHECKPOINT");
    }

    @Override
    void settleAfterBacklog() throws SQLException {
        source().execute("CHECKPOINT");
    }

    @Override
    public void logOldRows() throws SQLException {
        source().execute("ALTER TABLE %s REPLICA IDENTITY FULL".formatted(table()));
    }
}
