package io.penstock.model.table;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Which of a table's columns are delivered, also among those that it has not got yet.
 *
 * @param byDefault false if the pipeline file lists the columns, or has masks
 */
record ColumnIntake(boolean byDefault, Set<String> exceptions) implements Serializable {
    static final ColumnIntake NOTHING_NEW = new ColumnIntake(false, Set.of());

    static ColumnIntake of(boolean byDefault, TableSchema table, List<Integer> kept) {
        return new ColumnIntake(
                byDefault,
                IntStream.range(0, table.columns().size())
                        .filter(place -> kept.contains(place) != byDefault)
                        .mapToObj(place -> table.columns().get(place).name())
                        .collect(Collectors.toUnmodifiableSet()));
    }

    boolean takes(String column) {
        return byDefault != exceptions.contains(column);
    }
}
