package io.penstock.model.filter;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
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
     * What a filter's meaning rests on besides its text, such as the bodies of functions. Only its engine reads it.
     *
     * @param sql the filter's
     * @param states of those things when it was planned, by their names
     */
    public record Basis(String sql, Map<String, String> states) implements Serializable {
        public Basis {
            states = Map.copyOf(states);
        }
    }

    public Filter {
        inputs = List.copyOf(inputs);
        bases = List.copyOf(bases);
    }

    public Filter(String sql, List<Integer> inputs, Condition condition) {
        this(sql, inputs, condition, List.of());
    }

    /** For a table whose columns have new places. */
    public Filter moved(IntUnaryOperator places) {
        return new Filter(sql, inputs.stream().map(places::applyAsInt).toList(), condition.moved(places), bases);
    }

    /** In brackets of its own, and on a line of its own in case it ends in a comment. */
    public static String enclose(String sql) {
        return "(" + sql + "\n)";
    }
}
