package io.penstock.tests.benchmark;

import java.sql.SQLException;

/** The standard workload on Postgres: orders in four equal regions, of which the target keeps one. */
record PostgresOrders(Database source, int rows, int changes) implements Workload {
    private static final String INSERT = """
            INSERT INTO orders
            SELECT id, id * 7919 %% 100000, (ARRAY['EU', 'US', 'APAC', 'LATAM'])[id %% 4 + 1], 'new',
                   id * 31 %% 100000 / 100.0, left(md5('a' || id) || md5('b' || id) || md5('c' || id), 80), at, at
            FROM generate_series((%s)::bigint, %s) id,
                 LATERAL (SELECT timestamp '2025-01-01' + id * interval '1.000003 seconds' AS at) moment
            """;

    // Live keys stay one unbroken range, and each update draws from its own slice of it,
    // so every transaction makes exactly 100 changes.
    private static final String BACKLOG = """
            DO $$
            DECLARE
                low bigint := 1;
                high bigint := %d;
                paid bigint[];
                moved bigint[];
            BEGIN
                PERFORM setseed(0.5);
                FOR t IN 1..%d LOOP
                    paid := pg_temp.scatter(low, high, 30);
                    moved := pg_temp.scatter(low, high, 10);
                    UPDATE orders SET status = 'paid', amount = amount + 1, updated_at = updated_at + '1.000001 s'
                    WHERE id = ANY (paid);
                    UPDATE orders SET updated_at = updated_at + '1.000001 s', region =
                        CASE region WHEN 'EU' THEN 'US' WHEN 'US' THEN 'APAC' WHEN 'APAC' THEN 'LATAM' ELSE 'EU' END
                    WHERE id = ANY (moved);
                    DELETE FROM orders WHERE id BETWEEN low AND low + 9;
                    %s;
                    low := low + 10;
                    high := high + 50;
                    COMMIT;
                END LOOP;
            END $$
            """;

    private static final String SCATTER = """
            CREATE FUNCTION pg_temp.scatter(low bigint, high bigint, n int) RETURNS bigint[] LANGUAGE plpgsql AS $$
            DECLARE
                slice bigint := (high - low + 1) / n;
            BEGIN
                RETURN ARRAY(SELECT low + i * slice + floor(random() * slice)::bigint FROM generate_series(0, n - 1) i);
            END $$
            """;

    @Override
    public String table() {
        return "orders";
    }

    @Override
    public String key() {
        return "id";
    }

    @Override
    public String filter() {
        return "region = 'EU'";
    }

    @Override
    public String targetColumns() {
        return """
                id bigint PRIMARY KEY, customer_id bigint, region varchar(8), status varchar(16),
                amount decimal(12, 2), note varchar(200), created_at timestamp(6), updated_at timestamp(6)""";
    }

    @Override
    public String flinkColumns() {
        return targetColumns().replace("PRIMARY KEY", "PRIMARY KEY NOT ENFORCED");
    }

    @Override
    public void load() throws SQLException {
        source.execute(
                "CREATE TABLE orders (" + targetColumns() + ")",
                INSERT.formatted(1, rows),
                "VACUUM ANALYZE orders",
                "CHECKPOINT");
    }

    @Override
    public void logOldRows() throws SQLException {
        source.execute("ALTER TABLE orders REPLICA IDENTITY FULL");
    }

    @Override
    public long writeMarker() throws SQLException {
        source.execute(INSERT.formatted(0, 0));
        return 0;
    }

    @Override
    public void writeBacklog() throws SQLException {
        source.execute(
                SCATTER,
                "SET enable_seqscan = off",
                BACKLOG.formatted(rows, changes / 100, INSERT.formatted("high + 1", "high + 50")),
                "CHECKPOINT");
    }
}
