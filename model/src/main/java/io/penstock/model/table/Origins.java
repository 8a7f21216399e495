package io.penstock.model.table;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Tells a table and its columns from others, whatever they are called. Two that have the same origin are one and the same, renamed.
 *
 * @param table empty if it is not known
 * @param columns by name; they can be compared only within one table
 */
public record Origins(String table, Map<String, String> columns) implements Serializable {
    public static final Origins UNKNOWN = new Origins("", Map.of());

    public Origins {
        columns = Map.copyOf(columns);
    }

    public boolean isKnown() {
        return !table.isEmpty();
    }

    /** Returns these origins, with the other's where this has none. */
    public Origins orElse(Origins other) {
        Map<String, String> all = new HashMap<>(other.columns);
        all.putAll(columns);
        return new Origins(isKnown() ? table : other.table, all);
    }

    /** Returns the origins of just these columns. */
    Origins only(List<String> names) {
        return new Origins(
                table,
                names.stream().filter(columns::containsKey).collect(Collectors.toMap(name -> name, columns::get)));
    }

    /** Returns complete origins. What the source does not number is known by the name that it had in its first copy. */
    public Origins orNamed(long copy, Object tableName, List<String> names) {
        return orElse(new Origins(
                copy + "." + tableName,
                names.stream().collect(Collectors.toMap(name -> name, name -> copy + "." + name))));
    }
}
