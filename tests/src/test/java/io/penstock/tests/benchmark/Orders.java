package io.penstock.tests.benchmark;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.stream.LongStream;

/** The standard workload: orders in four equal regions, of which the target keeps one. */
abstract class Orders implements Workload {
    private static final String TRANSACTION = """
            UPDATE orders SET status = 'paid', amount = amount + 1, updated_at = updated_at + INTERVAL '1.000001' SECOND
            WHERE id IN (%s);
            UPDATE orders SET updated_at = updated_at + INTERVAL '1.000001' SECOND, region =
                CASE region WHEN 'EU' THEN 'US' WHEN 'US' THEN 'APAC' WHEN 'APAC' THEN 'LATAM' ELSE 'EU' END
            WHERE id IN (%s);
            DELETE FROM orders WHERE id BETWEEN %d AND %d;
            %s
            """;

    private static final long MARKER_KEY = 0;
    private static final int LOAD_BATCH_ROWS = 100_000;

    private final Database source;
    private final int rows;
    private final int changes;

    Orders(Database source, int rows, int changes) {
        this.source = source;
        this.rows = rows;
        this.changes = changes;
    }

    abstract String sourceColumns();

    /** Returns a statement that inserts the keys from first to last, with values that follow from the key. */
    abstract String insert(long first, long last);

    /** Returns the statement that readies a session for writing. */
    abstract String sessionSettings();

    /** Does the server's upkeep now, so that it lands on nobody's clock. */
    abstract void settleAfterLoad() throws SQLException;

    abstract void settleAfterBacklog() throws SQLException;

    @Override
    public final Database source() {
        return source;
    }

    @Override
    public final String table() {
        return "orders";
    }

    @Override
    public final String key() {
        return "id";
    }

    @Override
    public String filter() {
        return "region = 'EU'";
    }

    @Override
    public final String targetColumns() {
        return """
                id bigint PRIMARY KEY, customer_id bigint, region varchar(8), status varchar(16),
                amount decimal(12, 2), note varchar(200), created_at timestamp(6), updated_at timestamp(6)""";
    }

    @Override
    public final String flinkColumns() {
        return targetColumns().replace("PRIMARY KEY", "PRIMARY KEY NOT ENFORCED");
    }

    @Override
    public final void load() throws SQLException {
        source.execute("CREATE TABLE orders (" + sourceColumns() + ")");
        for (long first = 1; first <= rows; first += LOAD_BATCH_ROWS) {
            source.execute(sessionSettings(), insert(first, Math.min(rows, first + LOAD_BATCH_ROWS - 1)));
        }
        settleAfterLoad();
    }

    @Override
    public final long writeMarker() throws SQLException {
        source.execute(insert(MARKER_KEY, MARKER_KEY));
        return MARKER_KEY;
    }

    /** Lets another contender copy the same table, and wait for a marker of its own. */
    final void deleteMarker() throws SQLException {
        source.execute("DELETE FROM orders WHERE id = " + MARKER_KEY);
    }

    @Override
    public final void writeBacklog() throws SQLException {
        Random random = new Random(1);
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sessionSettings());
            connection.setAutoCommit(false);
            // Live keys stay one unbroken range, so every transaction makes exactly 100 changes.
            for (long done = 0; done < changes / 100; done++) {
                long low = 1 + done * 10;
                long high = rows + done * 50;
                statement.execute(TRANSACTION.formatted(
                        scatter(random, low, high, 30),
                        scatter(random, low, high, 10),
                        low,
                        low + 9,
                        insert(high + 1, high + 50)));
                connection.commit();
            }
        }
        settleAfterBacklog();
    }

    /** Draws each key from its own slice of the range, so that none repeats. */
    private static String scatter(Random random, long low, long high, int count) {
        long slice = (high - low + 1) / count;
        return LongStream.range(0, count)
                .mapToObj(i -> String.valueOf(low + i * slice + random.nextLong(slice)))
                .collect(joining(","));
    }
}
