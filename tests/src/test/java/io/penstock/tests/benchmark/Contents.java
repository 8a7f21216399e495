package io.penstock.tests.benchmark;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;

/** Compares a target with the source's own answer to the filter: every column of every row, in key order. */
final class Contents {
    private Contents() {}

    /** Returns the number of rows, or throws at the first difference. */
    static long requireEqual(Workload workload, Database targetDatabase) throws SQLException {
        String select = "SELECT * FROM " + workload.table();
        String order = " ORDER BY " + workload.key();
        try (Connection source = workload.source().connect();
                Connection target = targetDatabase.connect()) {
            ResultSet expected = workload.source().stream(source, select + " WHERE " + workload.filter() + order);
            ResultSet actual = targetDatabase.stream(target, select + order);
            for (long count = 0; ; count++) {
                List<Object> expectedRow = next(expected);
                List<Object> actualRow = next(actual);
                if (!expectedRow.equals(actualRow)) {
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
