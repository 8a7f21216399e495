package io.penstock.model.filter;

import java.io.Serializable;
import java.util.List;
import java.util.function.IntUnaryOperator;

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

    /** For a table whose columns have new places. */
    public Filter moved(IntUnaryOperator places) {
        return new Filter(sql, inputs.stream().map(places::applyAsInt).toList(), condition.moved(places));
    }

    /** In brackets of its own, and on a line of its own in case it ends in a comment. */
    public static String enclose(String sql) {
        return "(" + sql + "\n)";
    }
}
