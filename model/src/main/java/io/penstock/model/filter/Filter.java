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
 * @param bases one for each filter that it stands for, if the engine watches them
 */
public record Filter(String sql, List<Integer> inputs, Condition condition, List<Basis> bases) implements Serializable {
    /**
     * What a filter's meaning rests on besides its text: the functions that it calls, and the settings that those read.
     *
     * @param searchPath the schemas in which its names were looked up
     */
    public record Basis(String sql, List<Call> calls, List<String> searchPath) implements Serializable {}

    /** A function, with the types of its arguments in the source's own SQL. */
    public record Call(String schema, String name, String arguments) implements Serializable {}

    public Filter {
        inputs = List.copyOf(inputs);
        bases = List.copyOf(bases);
    }

    public Filter(String sql, List<Integer> inputs, Condition condition) {
        this(sql, inputs, condition, List.of());
    }

    /** Returns the filter for a table whose columns have new places. */
    public Filter moved(IntUnaryOperator places) {
        return new Filter(sql, inputs.stream().map(places::applyAsInt).toList(), condition.moved(places), bases);
    }

    /** Puts the SQL in brackets of its own, and on a line of its own in case it ends in a comment. */
    public static String enclose(String sql) {
        return "(" + sql + "\n)";
    }
}
