package io.penstock.functions.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A link, between two {@link LinkedTable}s. */
final class Edge {
    final Link link;
    final int place;

    final LinkedTable to;
    final Rank rank;
    final boolean cyclic;

    /** Whether a value can only ever join the row that has it as its key. */
    final boolean endsAtKey;

    final End start;
    final End end;

    /** The link's place among those into its table. */
    final int entrance;

    private final long slot;
    private final long pageSlot;

    /** The columns at one of its ends. */
    final class End {
        private final int[] compared;
        private final int[] spelled;
        // The columns that are no part of the key.
        private final int[] varying;
        // The cells of the table's other linked columns.
        private final int[] others;

        End(LinkedTable table, List<Link.Side> sides) {
            this.compared = sides.stream().mapToInt(table.facts::compared).toArray();
            this.spelled = sides.stream().mapToInt(table.facts::spelled).toArray();
            this.others = IntStream.range(0, table.facts.inputs().size())
                    .filter(index -> sides.stream()
                            .noneMatch(side -> side.column()
                                    .name()
                                    .equals(table.facts
                                            .inputs()
                                            .get(index)
                                            .column()
                                            .name())))
                    .map(index -> Facts.FIRST_INPUT + index)
                    .toArray();
            this.varying = sides.stream()
                    .filter(side -> !table.isKey(side))
                    .mapToInt(table.facts::compared)
                    .toArray();
        }

        /** Returns the key of the row's {@link Watch}, or null if one of its cells is NULL or absent. */
        @Nullable
        RowKey valueOf(@Nullable Row facts) {
            if (facts == null) {
                return null;
            }
            Row plain = facts;
            for (int index = 0; index < compared.length; index++) {
                int cell = compared[index];
                Link.Form form = link.pairs().get(index).form();
                if (!facts.hasValue(cell)) {
                    return null;
                } else if (form != Link.Form.BYTES) {
                    plain = plain.with(cell, form.apply(facts.cell(cell)));
                }
            }
            return RowKey.of(slot, plain, compared);
        }

        /** Returns the row's value for a query, or null if its key will do. */
        @Nullable
        Row spelledIn(Row facts) {
            return Arrays.equals(spelled, compared) ? null : facts.select(spelled);
        }

        /** Returns whether a cell is absent, and none is NULL. */
        boolean isOpen(Row facts) {
            return Arrays.stream(compared).anyMatch(facts::isAbsent)
                    && Arrays.stream(compared).noneMatch(facts::isNull);
        }

        /** Returns whether these are the only columns that the facts tell, so that they are not those of a wider foreign key. */
        boolean hasAllOf(Row facts) {
            return Arrays.stream(others).allMatch(facts::isAbsent);
        }

        /** Returns whether an update with these facts may have changed the value. */
        boolean isTouched(Row facts) {
            for (int cell : varying) {
                if (!facts.isAbsent(cell)) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * The edge joins the tables' lists.
     *
     * @param from null for a cascade whose parents are not watched
     */
    Edge(Family family, int place, @Nullable LinkedTable from, LinkedTable to, Shelf shelf) {
        this.link = family.allLinks().get(place);
        this.place = place;

        this.to = to;
        this.rank = Rank.of(link.kind());
        this.cyclic = family.isOnCycle(link);
        this.endsAtKey = link.unique() && link.toSides().stream().allMatch(to::isKey);
        this.slot = shelf.slot(Shelf.Part.WATCH, place);
        this.pageSlot = shelf.slot(Shelf.Part.INDEX_PAGE, place);
        this.end = new End(to, link.toSides());
        this.start = from == null ? end : new End(from, link.fromSides());
        this.entrance = to.into.size();
        to.into.add(this);
        if (from != null) {
            from.out.add(this);
        }
    }

    boolean isCascade() {
        return rank == Rank.NONE;
    }

    boolean isOfferedBy(Rank row) {
        return !isCascade() && !rank.isAbove(row);
    }

    /** Returns the key of one of the value's pages, which is the value and one more cell. */
    RowKey pageOf(RowKey value, int page) {
        if (page == 0) {
            return value;
        }
        Row cells = value.values();
        return RowKey.of(
                pageSlot, cells.paddedTo(cells.size() + 1).with(cells.size(), Row.cellOf(Integer.toString(page))));
    }

    RowKey valueOf(RowKey page) {
        return page.table() == slot
                ? page
                : RowKey.of(
                        slot,
                        page.values(),
                        IntStream.range(0, link.pairs().size()).toArray());
    }

    /** Takes a value of the link that joins the same columns the other way round. */
    RowKey sameValueAs(RowKey other) {
        return other.in(slot);
    }

    int numberOf(RowKey page) {
        return page.table() == slot
                ? 0
                : Integer.parseInt(
                        requireNonNull(page.values().text(link.pairs().size())));
    }
}
