package io.penstock.sources.judge;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.LinkedChange.Effect;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.FilterEvaluator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words the judged changes of one linked table for the linker. */
final class LinkedRows {
    private final TablePlan table;
    private final Membership membership;
    private final Facts facts;
    private final int[] places;
    private final @Nullable TablePlan starting;
    private final List<Integer> generated;

    /** Whether a row that fails the table's filter can matter to the linker all the same. */
    private final boolean wantsAll;

    LinkedRows(TablePlan table) {
        this.table = table;
        this.membership = requireNonNull(table.membership());
        this.facts = Facts.of(table);
        this.places = facts.inputs().stream()
                .mapToInt(input ->
                        table.source().columnNames().indexOf(input.column().name()))
                .toArray();
        this.starting = membership.also() == null ? null : table.filteredBy(membership.also());
        this.generated = table.neededGeneratedColumns();
        this.wantsAll = membership.family().allLinks().stream().anyMatch(link -> switch (link.kind()) {
            case FOLLOWS, CASCADES_DELETE, CASCADES_UPDATE -> false;
            case REFERENCED_BY, WATCHES -> link.to().equals(table.name());
        });
    }

    /** Returns the plan whose filter chooses the starting rows; null if that needs none. */
    @Nullable
    TablePlan starting() {
        return starting;
    }

    /** Gives each change its facts, without the verdicts. The source is asked for canonical forms, once for each distinct value. */
    void describe(List<RowChange> changes, Supplier<FilterEvaluator> evaluator) {
        List<byte[][]> all = new ArrayList<>();
        for (RowChange change : changes) {
            byte[][] before = change.hasLostRows() ? cellsOf(requireNonNull(change.before())) : null;
            Row after = change.after();
            byte[][] now = after == null ? null : cellsOf(after);
            change.describe(this, before, now);
            if (before != null) {
                all.add(before);
            }
            if (now != null) {
                all.add(now);
            }
        }
        for (int index = 0; index < places.length; index++) {
            Facts.Input input = facts.inputs().get(index);
            if (input.canonical() != null) {
                makeCanonical(
                        all,
                        Facts.FIRST_INPUT + index,
                        cells -> evaluator.get().canonical(input.column(), requireNonNull(input.canonical()), cells));
            }
        }
    }

    /** Returns null if the linker need not hear of the change. */
    Element.@Nullable LinkedChange put(
            int scope, Effect effect, Row after, byte[][] cells, Verdict passes, Verdict starts) {
        if (effect == Effect.INSERT && passes == Verdict.OUTSIDE && !wantsAll) {
            return null;
        }
        cells[Facts.PASSES] = cellOf(passes);
        cells[Facts.STARTS] =
                starting == null ? Facts.cellOf(membership.start() == Membership.Start.ALL) : cellOf(starts);
        boolean isUncertain = effect == Effect.UPDATE
                && (after.lacksAnyOf(generated)
                        || mayHaveChanged(passes, table.filter(), after)
                        || mayHaveChanged(starts, membership.also(), after));
        return new Element.LinkedChange(
                Element.UNORDERED,
                scope,
                table.keyOfSourceRow(after),
                isUncertain ? Effect.UNCERTAIN : effect,
                table.project(after),
                new Row(cells));
    }

    /** A verdict that is missing stays as it was only if the update has left out all that it rests on, but for the key. */
    private boolean mayHaveChanged(Verdict verdict, @Nullable Filter filter, Row after) {
        return filter != null
                && verdict == Verdict.UNKNOWN
                && (!after.lacksAnyOf(filter.inputs())
                        || filter.inputs().stream()
                                .anyMatch(place -> !after.isAbsent(place)
                                        && !table.source().key().contains(place)));
    }

    private static byte[] cellOf(Verdict verdict) {
        return verdict == Verdict.UNKNOWN ? Row.ABSENT : Facts.cellOf(verdict == Verdict.MATCHES);
    }

    private byte[][] cellsOf(Row row) {
        byte[][] cells = new byte[facts.size()][];
        Arrays.setAll(
                cells, place -> place < Facts.FIRST_INPUT ? Row.ABSENT : row.cell(places[place - Facts.FIRST_INPUT]));
        return cells;
    }

    private static void makeCanonical(List<byte[][]> rows, int place, UnaryOperator<List<byte[]>> source) {
        Map<ByteBuffer, List<byte[][]>> byValue = rows.stream()
                .filter(cells -> new Row(cells).hasValue(place))
                .collect(Collectors.groupingBy(
                        cells -> ByteBuffer.wrap(cells[place]), LinkedHashMap::new, Collectors.toList()));
        if (!byValue.isEmpty()) {
            Iterator<byte[]> forms = source.apply(byValue.values().stream()
                            .map(same -> same.get(0)[place])
                            .toList())
                    .iterator();
            for (List<byte[][]> same : byValue.values()) {
                byte[] form = forms.next();
                same.forEach(cells -> cells[place] = form);
            }
        }
    }
}
