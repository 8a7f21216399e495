package io.penstock.tests.benchmark;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Compares a target with the source's own answer to the filter: every column of every row, in key order. */
final class Contents {
    private Contents() {}

    /** Returns the number of rows, or throws at the first difference. */
    static long requireEqual(Workload workload, Database target) throws SQLException {
        return requireEqual(workload, new Slice(workload.table(), workload.filter(), target), Set.of());
    }

    /** A masked column must differ instead, unless it is NULL or zero. */
    static long requireEqual(Workload workload, Slice slice, Set<String> masked) throws SQLException {
        Database targetDatabase = slice.target();
        String from = " FROM " + slice.table();
        String order = " ORDER BY " + workload.key();
        try (Connection source = workload.source().connect();
                Connection target = targetDatabase.connect()) {
            // Without schema tracking, vtgate cannot merge sorted shards for a star.
            String names = columnNames(source, from);
            List<String> columns = List.of(names.split(", "));
            String select = "SELECT " + names + from;
            ResultSet expected = workload.source().stream(source, select + " WHERE " + slice.filter() + order);
            ResultSet actual = targetDatabase.stream(target, "SELECT *" + from + order);
            for (long count = 0; ; count++) {
                List<Object> expectedRow = next(expected);
                List<Object> actualRow = next(actual);
                if (!agree(expectedRow, actualRow, place -> masked.contains(columns.get(place)))) {
                    throw new IllegalStateException(
                            "The target is wrong after %d rows: it has %s where the source has %s"
                                    .formatted(count, actualRow, expectedRow));
                }
                if (expectedRow.isEmpty()) {
                    return count;
                }
            }
        }
    }

    private static boolean agree(List<Object> expected, List<Object> actual, IntPredicate isMasked) {
        return expected.size() == actual.size()
                && IntStream.range(0, expected.size()).allMatch(place -> {
                    Object real = expected.get(place);
                    boolean changes = isMasked.test(place) && real != null && !real.equals("0");
                    return Objects.equals(real, actual.get(place)) != changes;
                });
    }

    private static String columnNames(Connection connection, String from) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT *" + from + " WHERE 1 = 0")) {
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                names.add(rows.getMetaData().getColumnName(column));
            }
            return String.join(", ", names);
        }
    }

    /** Returns no values at the end. */
    private static List<Object> next(ResultSet rows) throws SQLException {
        List<Object> values = new ArrayList<>();
        int columns = rows.next() ? rows.getMetaData().getColumnCount() : 0;
        for (int column = 1; column <= columns; column++) {
            // The engines print a fraction of a second differently.
            boolean isTimestamp = rows.getMetaData().getColumnType(column) == Types.TIMESTAMP;
            values.add(isTimestamp ? rows.getObject(column, LocalDateTime.class) : rows.getString(column));
        }
        return values;
    }
}
