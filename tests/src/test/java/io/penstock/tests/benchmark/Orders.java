package io.penstock.tests.benchmark;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The standard workload: orders in four equal regions, of which the target keeps one. */
abstract class Orders implements Workload {
    private static final String LATER = "updated_at = updated_at + INTERVAL '1.000001' SECOND";
    private static final String NEXT_REGION =
            "CASE region WHEN 'EU' THEN 'US' WHEN 'US' THEN 'APAC' WHEN 'APAC' THEN 'LATAM' ELSE 'EU' END";
    private static final long MARKER_KEY = 0;
    private static final int LOAD_BATCH_ROWS = 100_000;

    private final Database source;
    private final Size size;
    private final Random random = new Random(1);

    Orders(Database source, Size size) {
        this.source = source;
        this.size = size;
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
    public final Size size() {
        return size;
    }

    @Override
    public final String table() {
        return size.table();
    }

    @Override
    public final String key() {
        return "id";
    }

    @Override
    public String filter() {
        return size.variant().filter;
    }

    @Override
    public final String targetColumns() {
        return """
                id bigint PRIMARY KEY, customer_id bigint, region %s, status varchar(16), amount decimal(12, 2),
                note %s, created_at timestamp(6), updated_at timestamp(6)""".formatted(
                        size.variant().numberedRegions() > 0 ? "integer" : "varchar(8)",
                        size.variant() == Variant.WIDE ? "text" : "varchar(200)");
    }

    @Override
    public final String flinkColumns() {
        return targetColumns()
                .replace("PRIMARY KEY", "PRIMARY KEY NOT ENFORCED")
                .replace(" text", " string");
    }

    @Override
    public final void load() throws SQLException {
        fill();
        settleAfterLoad();
    }

    final void fill() throws SQLException {
        source.execute("CREATE TABLE %s (%s)".formatted(table(), sourceColumns()));
        for (long first = 1; first <= size.rows(); first += LOAD_BATCH_ROWS) {
            source.execute(sessionSettings(), insert(first, Math.min(size.rows(), first + LOAD_BATCH_ROWS - 1)));
        }
    }

    @Override
    public final long writeMarker() throws SQLException {
        source.execute(insert(MARKER_KEY, MARKER_KEY));
        return MARKER_KEY;
    }

    @Override
    public final void deleteMarker() throws SQLException {
        source.execute("DELETE FROM %s WHERE id = %d".formatted(table(), MARKER_KEY));
    }

    @Override
    public final void writeBacklog() throws SQLException {
        writeBacklog(List.of(this));
    }

    /** The tables take turns. */
    static void writeBacklog(List<? extends Orders> tables) throws SQLException {
        Orders first = tables.get(0);
        try (Connection connection = first.source.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(first.sessionSettings());
            if (first.size.variant() == Variant.ONE_TRANSACTION) {
                statement.execute(first.insert(first.size.rows() + 1, first.size.rows() + first.size.changes()));
            } else {
                for (long done = 0; done < first.size.changes() / 100; done++) {
                    for (Orders table : tables) {
                        statement.execute(table.hundredChanges(done));
                    }
                }
            }
        }
        first.settleAfterBacklog();
    }

    /** The region of the key {@code id}, given that for named ones. */
    final String region(String named) {
        return size.variant().numberedRegions() > 0 ? "id % " + size.variant().numberedRegions() : named;
    }

    /** Live keys stay one unbroken range, so the count is exact. */
    private String hundredChanges(long done) {
        long low = 1 + done * 10;
        long high = size.rows() + done * 50;
        int regions = size.variant().numberedRegions();
        String pay = "UPDATE %s SET status = 'paid', amount = amount + 1, %s WHERE id ".formatted(table(), LATER);
        String move = "UPDATE %s SET %s, region = %s WHERE id "
                .formatted(table(), LATER, regions > 0 ? "(region + 1) % " + regions : NEXT_REGION);
        String delete = "DELETE FROM %s WHERE id ".formatted(table());
        if (size.variant() != Variant.SINGLE_ROW) {
            return "BEGIN; %sIN (%s); %sIN (%s); %sBETWEEN %d AND %d; %s; COMMIT"
                    .formatted(
                            pay,
                            scatter(low, high, 30).collect(joining(",")),
                            move,
                            scatter(low, high, 10).collect(joining(",")),
                            delete,
                            low,
                            low + 9,
                            insert(high + 1, high + 50));
        }
        return Stream.of(
                        scatter(low, high, 30).map(id -> pay + "= " + id),
                        scatter(low, high, 10).map(id -> move + "= " + id),
                        LongStream.range(low, low + 10).mapToObj(id -> delete + "= " + id),
                        LongStream.rangeClosed(high + 1, high + 50).mapToObj(id -> insert(id, id)))
                .flatMap(statements -> statements)
                .collect(joining("; COMMIT; BEGIN; ", "BEGIN; ", "; COMMIT"));
    }

    /** Draws each key from its own slice of the range, so that none repeats. */
    private Stream<String> scatter(long low, long high, int count) {
        long slice = (high - low + 1) / count;
        return LongStream.range(0, count)
                .mapToObj(i -> String.valueOf(low + i * slice + random.nextLong(slice)))
                .toList()
                .stream();
    }
}
