package io.penstock.sinks.sql.value;

import io.penstock.model.row.Row;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** The conversions of a row's cells, by their places. */
public final class Conversions {
    private final List<Conversion> all;
    private final int[] respelled;

    public Conversions(List<Conversion> all) {
        this.all = List.copyOf(all);
        this.respelled = IntStream.range(0, all.size())
                .filter(place -> all.get(place).respelling() != null)
                .toArray();
    }

    public Conversion at(int place) {
        return all.get(place);
    }

    /** Returns the conversions for rows that have only the cells at those places, as keys do. */
    public Conversions select(List<Integer> places) {
        return new Conversions(places.stream().map(all::get).toList());
    }

    public Row toTarget(Row row) {
        return map(row, Conversion::toTarget);
    }

    public Row toSource(Row row) {
        return map(row, Conversion::toSource);
    }

    private Row map(Row row, BiFunction<Conversion, byte[], byte[]> change) {
        if (respelled.length == 0) {
            return row;
        }
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(cells, row::cell);
        for (int place : respelled) {
            cells[place] = change.apply(all.get(place), cells[place]);
        }
        return new Row(cells);
    }
}
