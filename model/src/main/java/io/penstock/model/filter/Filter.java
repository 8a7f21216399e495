package io.penstock.model.filter;

import java.io.Serializable;
import java.util.List;

/**
 * A table's WHERE, which the source has accepted as deterministic.
 *
 * @param sql as the user wrote it
 * @param inputs the places of the columns that it reads
 * @param condition as much of it as Java can evaluate
 */
public record Filter(String sql, List<Integer> inputs, Condition condition) implements Serializable {
    public Filter {
        inputs = List.copyOf(inputs);
    }
}
