package io.penstock.tests.mysql;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** A table of ordinary types, as MySQL, Postgres and Flink each declare it, and seeded writes to it. */
final class OrdinaryRows {
    static final String TABLE = "items";
    /** Means the same in MySQL's SQL and in Flink's. */
    static final String FILTER = "region = 'EU' AND quantity > -10000";

    private record Column(String name, String mysql, String postgres, String flink, Function<Random, Object> value) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("region", "varchar(8)", "varchar(8)", "STRING", random -> pick(random, "EU", "EU", "US")),
            new Column("quantity", "smallint", "smallint", "SMALLINT", random -> (short) random.nextInt()),
            new Column("balance", "bigint", "bigint", "BIGINT", Random::nextLong),
            new Column("visits", "int unsigned", "bigint", "BIGINT", random -> random.nextLong(1L << 32)),
            new Column("token", "bigint unsigned", "numeric(20)", "DECIMAL(20)", random -> new BigInteger(64, random)),
            new Column("price", "decimal(12, 2)", "numeric(12, 2)", "DECIMAL(12, 2)", OrdinaryRows::price),
            new Column("weight", "double", "double precision", "DOUBLE", random -> random.nextGaussian() * 1e6),
            new Column("note", "text", "text", "STRING", random -> pick(random, "", "a b ", "it''s", "naïve 🌊")),
            new Column("due", "date", "date", "DATE", random -> LocalDate.ofEpochDay(random.nextInt(-9000, 30_000))),
            new Column("seen", "datetime(6)", "timestamp(6)", "TIMESTAMP(6)", OrdinaryRows::moment));

    private final Random random;
    private int nextKey = 1;

    OrdinaryRows(long seed) {
        random = new Random(seed);
    }

    static String mysqlColumns() {
        return "id int PRIMARY KEY, " + declare(Column::mysql);
    }

    static String postgresColumns() {
        return "id int PRIMARY KEY, " + declare(Column::postgres);
    }

    static String flinkColumns() {
        return "id INT PRIMARY KEY NOT ENFORCED, " + declare(Column::flink);
    }

    String insert() {
        return "INSERT INTO items VALUES (%d, %s)"
                .formatted(nextKey++, COLUMNS.stream().map(this::literal).collect(joining(", ")));
    }

    /** An insert, an update, a move across the filter, a change of key or a delete. */
    String change() {
        String where = " WHERE id = " + random.nextInt(1, nextKey);
        return switch (random.nextInt(6)) {
            case 0 -> insert();
            case 1 -> "DELETE FROM items" + where;
            case 2 -> "UPDATE items SET id = " + nextKey++ + where;
            case 3 -> update(COLUMNS.get(0)) + where;
            default -> update(COLUMNS.get(random.nextInt(COLUMNS.size()))) + where;
        };
    }

    private String update(Column column) {
        return "UPDATE items SET " + column.name() + " = " + literal(column);
    }

    private String literal(Column column) {
        return random.nextInt(8) == 0 ? "NULL" : "'" + column.value().apply(random) + "'";
    }

    private static String declare(Function<Column, String> type) {
        return COLUMNS.stream()
                .map(column -> column.name() + " " + type.apply(column))
                .collect(joining(", "));
    }

    private static String pick(Random random, String... values) {
        return values[random.nextInt(values.length)];
    }

    private static BigDecimal price(Random random) {
        return BigDecimal.valueOf(random.nextInt(), 2);
    }

    private static LocalDateTime moment(Random random) {
        return LocalDateTime.of(1990, 1, 1, 0, 0).plus(random.nextLong(1L << 51), ChronoUnit.MICROS);
    }
}
