package io.penstock.tests.conformance;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes up tables, filters and transactions. Few keys and few values keep the rows colliding and moving. */
final class RandomWork {
    private static final int KEYS = 12;
    private static final String COLUMNS =
            "id integer PRIMARY KEY, u integer UNIQUE, n integer, amount decimal(6, 2), r varchar(8), placed date, big text";

    private static final Map<String, List<String>> VALUES = new TreeMap<>(Map.of(
            "n", List.of("-3", "0", "1", "2", "10"),
            "amount", List.of("-0.5", "0", "1.5", "1.50", "9.99", "10"),
            "r", List.of("'EU'", "'eu'", "'EU '", "'US'", "''", "'É''U'"),
            "placed", List.of("'2024-02-29'", "'2025-01-01'", "'0999-12-31'")));

    private static final List<String> OTHER_TERMS = List.of(
            "big LIKE 'a%'",
            "big IS NULL",
            "length(big) > 100",
            "lower(r) = 'eu'",
            "n + id > 6",
            "n < amount",
            "id BETWEEN 3 AND 8",
            "coalesce(n, 1) = 1");

    private final Random random;
    private final Engine engine;

    RandomWork(Random random, Engine engine) {
        this.random = random;
        this.engine = engine;
    }

    void create(String table, TestDatabase source, TestDatabase target) {
        String create = "CREATE TABLE %s (%s)".formatted(table, COLUMNS);
        source.execute(create);
        source.execute(engine.omitWhenUnchanged(table, "big"));
        // The default is the hard one, so it comes up more often.
        source.execute(engine.rowImageSettings(table)
                .get(
                        random.nextBoolean()
                                ? 0
                                : random.nextInt(engine.rowImageSettings(table).size())));
        if (random.nextBoolean()) {
            target.execute(engine.forTarget(create));
        }
    }

    String filter(int depth) {
        String column = pick(List.copyOf(VALUES.keySet()));
        List<String> values = VALUES.get(column);
        return switch (random.nextInt(depth == 0 ? 5 : 10)) {
            case 0, 1 -> "%s %s %s".formatted(column, pick(List.of("=", "<>", "<", "<=", ">", ">=")), pick(values));
            case 2 -> "%s %sIN (%s, %s)".formatted(column, pick(List.of("", "NOT ")), pick(values), value(column));
            case 3 -> pick(List.of(column + " IS NULL", column + " IS NOT NULL", pick(values) + " < " + column));
            case 4 -> pick(OTHER_TERMS);
            case 5 -> "NOT (%s)".formatted(filter(depth - 1));
            case 6, 7 -> "(%s AND %s)".formatted(filter(depth - 1), filter(depth - 1));
            default -> "%s OR %s".formatted(filter(depth - 1), filter(depth - 1));
        };
    }

    void write(List<String> tables, int transactions, TestDatabase source) {
        for (int done = 0; done < transactions; done++) {
            String statements = IntStream.range(0, 1 + random.nextInt(6))
                    .mapToObj(index -> pick(tables))
                    .map(table -> engine.beforeWriting(table) + statement(table))
                    .collect(joining("; "));
            source.execute("BEGIN; %s; %s".formatted(statements, random.nextInt(20) == 0 ? "ROLLBACK" : "COMMIT"));
        }
    }

    private String statement(String table) {
        int key = random.nextInt(KEYS);
        int other = random.nextInt(KEYS);
        String column = pick(List.of("n", "n", "amount", "r", "r", "placed", "big"));
        int kind = random.nextInt(100);
        if (kind < 25) {
            return "DELETE FROM %1$s WHERE id = %2$d OR u = %3$d; INSERT INTO %1$s (id, u, n, amount, r, placed, big) VALUES (%2$d, %3$d, %4$s)"
                    .formatted(
                            table,
                            key,
                            other,
                            Stream.of("n", "amount", "r", "placed", "big")
                                    .map(this::value)
                                    .collect(joining(", ")));
        } else if (kind < 70) {
            return "UPDATE %s SET %s = %s WHERE id = %d".formatted(table, column, value(column), key);
        } else if (kind < 78) {
            return "UPDATE %s SET %s = %s WHERE id < %d".formatted(table, column, value(column), key);
        } else if (kind < 86) {
            return "UPDATE %1$s SET u = NULL WHERE u = %2$d; UPDATE %1$s SET u = %2$d WHERE id = %3$d"
                    .formatted(table, other, key);
        } else if (kind < 94) {
            return "DELETE FROM %1$s WHERE id = %2$d; UPDATE %1$s SET id = %2$d WHERE id = %3$d"
                    .formatted(table, other, key);
        }
        return kind < 99 || !engine.followsTruncate()
                ? "DELETE FROM %s WHERE id = %d".formatted(table, key)
                : "TRUNCATE TABLE " + table;
    }

    private String value(String column) {
        if (random.nextInt(7) == 0) {
            return "NULL";
        }
        return column.equals("big")
                ? pick(List.of(engine.largeText("a"), engine.largeText("b"), "'a'"))
                : pick(VALUES.get(column));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
