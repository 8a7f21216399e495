package io.penstock.model.table;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The layout of the row that says all that its links need to know of a linked table's row. The first two cells are verdicts, and each of the others is an
 * {@link Input}. A cell is absent where a change does not tell it.
 */
public record Facts(List<Input> inputs) {
    /** Whether the row passes its table's filter. */
    public static final int PASSES = 0;

    /** Whether it is a starting row, provided that it passes. */
    public static final int STARTS = 1;

    public static final int FIRST_INPUT = 2;

    private static final byte[] YES = {'t'};
    private static final byte[] NO = {'f'};

    /** A column's cell; or, with a wrapper, the text that the source makes of it. That is NULL for NULL. */
    public record Input(Column column, Link.@Nullable Wrapper canonical) {}

    public static Facts of(TablePlan table) {
        return new Facts(requireNonNull(table.membership()).sidesOf(table.name()).stream()
                .flatMap(side -> Stream.of(new Input(side.column(), null), new Input(side.column(), side.canonical())))
                .distinct()
                .toList());
    }

    public static byte[] cellOf(boolean verdict) {
        return verdict ? YES : NO;
    }

    public static boolean isYes(Row facts, int place) {
        return Arrays.equals(facts.cell(place), YES);
    }

    public int size() {
        return FIRST_INPUT + inputs.size();
    }

    /** Returns the place of the column's own cell. */
    public int spelled(Link.Side side) {
        return FIRST_INPUT + inputs.indexOf(new Input(side.column(), null));
    }

    /** Returns the place of the cell whose bytes are compared. */
    public int compared(Link.Side side) {
        return FIRST_INPUT + inputs.indexOf(new Input(side.column(), side.canonical()));
    }
}
