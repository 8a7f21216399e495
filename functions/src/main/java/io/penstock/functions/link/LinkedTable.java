package io.penstock.functions.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Binary;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One table of a family, with its links as places in its rows' facts. */
final class LinkedTable {
    final int place;
    final long slot;
    final Facts facts;
    final List<Edge> into = new ArrayList<>();
    final List<Edge> out = new ArrayList<>();

    /** Whether an update that leaves the key as it was can change each of the two verdicts. */
    final boolean passesVaries;

    final boolean startsVaries;

    private TablePlan plan;
    // The delivered columns as they have been, by the size of the rows that are stored in that shape. Each has more
    // cells than the last, if need be unnamed ones.
    private final TreeMap<Integer, List<String>> shapes = new TreeMap<>();
    private final Map<Integer, UnaryOperator<Row>> conversions = new HashMap<>();

    LinkedTable(TablePlan plan, int place, Shelf shelf) {
        this.plan = plan;
        this.place = place;
        this.slot = shelf.slot(Shelf.Part.ROW, place);
        this.facts = Facts.of(plan);
        this.passesVaries = varies(plan, plan.filter());
        this.startsVaries = varies(plan, requireNonNull(plan.membership()).also());
        follow(plan);
    }

    TablePlan plan() {
        return plan;
    }

    void follow(TablePlan reshaped) {
        plan = reshaped;
        conversions.clear();
        List<String> columns = new ArrayList<>(plan.output().columnNames());
        if (!shapes.isEmpty()
                && shapes.lastEntry().getValue().stream()
                        .filter(name -> !name.isEmpty())
                        .map(plan.history()::nameNow)
                        .toList()
                        .equals(columns)) {
            return;
        }
        while (!shapes.isEmpty() && columns.size() <= shapes.lastKey()) {
            columns.add("");
        }
        shapes.put(columns.size(), columns);
    }

    boolean isKey(Link.Side side) {
        return plan.source().keyColumns().stream()
                .anyMatch(column -> column.name().equals(side.column().name()));
    }

    /** Returns a row of today's columns, as it is stored while it is owed. */
    Row toStore(Row cells) {
        return cells.size() == shapes.lastKey() ? cells : cells.paddedTo(shapes.lastKey());
    }

    /** Returns owed cells, as today's columns have them. */
    Row inShape(Row stored) {
        return conversions
                .computeIfAbsent(
                        stored.size(),
                        size -> plan.history()
                                .conversion(
                                        requireNonNull(shapes.get(size)),
                                        plan.output().columnNames()))
                .apply(stored);
    }

    void write(DataOutput out) throws IOException {
        Binary.writeList(shapes.values(), (columns, to) -> Binary.writeList(columns, Binary::writeText, to), out);
    }

    void read(DataInput in) throws IOException {
        shapes.clear();
        Binary.readList(from -> Binary.readList(Binary::readText, from), in)
                .forEach(columns -> shapes.put(columns.size(), columns));
        follow(plan);
    }

    private static boolean varies(TablePlan plan, @Nullable Filter filter) {
        return filter != null && !plan.source().key().containsAll(filter.inputs());
    }
}
