package io.penstock.model.table;

import io.penstock.model.row.Row;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What has been done to a table's columns since its copy, without a change to any value. Within one copy a name never stands for two columns, and a column never
 * goes back to an earlier name or type. So a row from any time can be read by its names alone, and of two shapes it can be told which is the later.
 *
 * @param past oldest first
 * @param fills by today's names, the text that a delivered column holds in the rows from before it was added, unless that is NULL
 */
public record ColumnHistory(List<Past> past, Map<String, String> fills) implements Serializable {
    public static final ColumnHistory NONE = new ColumnHistory(List.of(), Map.of());

    /**
     * A name and a type that a column had together, and has no more.
     *
     * @param type as {@link Column#typeDigest} gives it
     * @param now the column's name today, or {@link Renaming#GONE}
     */
    public record Past(String name, String type, String now) implements Serializable {}

    public ColumnHistory {
        past = List.copyOf(past);
        fills = Map.copyOf(fills);
    }

    /** Returns today's name of the column that has or had this one, or {@link Renaming#GONE} if it was dropped. */
    public String nameNow(String name) {
        return past.stream()
                .filter(form -> form.name().equals(name))
                .map(Past::now)
                .findFirst()
                .orElse(name);
    }

    /** Returns the other names that the column has had. */
    public List<String> formerNames(String column) {
        return past.stream()
                .filter(form -> form.now().equals(column) && !form.name().equals(column))
                .map(Past::name)
                .distinct()
                .toList();
    }

    /** Returns whether a column that takes this name could be mistaken for an earlier one. Some servers ignore a name's case. */
    boolean hasUsed(String name) {
        return past.stream()
                .anyMatch(form -> form.name().equals(name)
                        || (form.name().equalsIgnoreCase(name) && !form.now().equals(name)));
    }

    /** Returns the cell of the column in a row that is older than it. */
    public byte[] fillOf(String column) {
        return Row.cellOf(fills.get(column));
    }

    /** Makes a row of today's columns out of one that has those of an earlier time. A partial row says nothing of a column that is new since. */
    public UnaryOperator<Row> conversion(List<String> earlier, List<String> today) {
        List<String> renamed = earlier.stream().map(this::nameNow).toList();
        if (renamed.equals(today)) {
            return row -> row;
        }
        int[] places = today.stream().mapToInt(renamed::indexOf).toArray();
        byte[][] filled = today.stream().map(this::fillOf).toArray(byte[][]::new);
        return row -> {
            boolean partial = row.isPartial();
            byte[][] cells = new byte[places.length][];
            for (int place = 0; place < cells.length; place++) {
                cells[place] = places[place] >= 0 ? row.cell(places[place]) : partial ? Row.ABSENT : filled[place];
            }
            return new Row(cells);
        };
    }
}
