package io.penstock.sources.judge;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.LinkedChange.Effect;
import io.penstock.model.stream.Stamp;
import io.penstock.model.table.RowSize;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One change from the log, which the {@link Judge} completes and gives its verdict. */
public final class RowChange {
    private final int scope;
    private final TablePlan table;
    private final @Nullable Row before;
    private final boolean uncertain;
    private boolean isCascade;
    private @Nullable Row after;
    private Verdict verdict = Verdict.UNKNOWN;
    private Verdict beforeVerdict = Verdict.UNKNOWN;
    // Only a linked table uses this.
    private Verdict startsVerdict = Verdict.UNKNOWN;
    private @Nullable LinkedRows linked;
    private byte @Nullable [][] lostFacts;
    private byte @Nullable [][] facts;

    /** An uncertain change gets no verdict, and so is read back. */
    public RowChange(int scope, TablePlan table, @Nullable Row before, @Nullable Row after, boolean uncertain) {
        this.scope = scope;
        this.uncertain = uncertain;
        this.table = table;
        this.before = before;
        this.after = after == null || before == null ? after : after.filledFrom(before);
    }

    /**
     * Returns the change by which an unlogged cascade has taken a linked table's rows away from one value of a foreign key, and to
     * another unless that is null.
     */
    public static RowChange ofCascade(int scope, TablePlan table, Row from, @Nullable Row to) {
        RowChange change = new RowChange(scope, table, from, to, true);
        change.isCascade = true;
        return change;
    }

    /** Gives what the scope function or the linker must hear of the change: nothing, one change, or a delete and an insert if the key changed. */
    public void emit(Consumer<Element.Keyed> out) {
        if (linked != null) {
            emitLinked(linked, out);
            return;
        }
        boolean wasOutside = beforeVerdict == Verdict.OUTSIDE;
        boolean outside = after == null || verdict == Verdict.OUTSIDE;
        if (outside && (before == null || wasOutside)) {
            return;
        }
        if (table.tracking() == Tracking.NAMED_KEY) {
            emitByNamedKey(out);
            return;
        }
        RowKey oldKey = before == null ? null : table.keyOfSourceRow(before);
        RowKey newKey = after == null ? null : table.keyOfSourceRow(after);
        boolean sameKey = Objects.equals(oldKey, newKey);
        if (oldKey != null && (outside || !sameKey) && !wasOutside) {
            out.accept(change(oldKey, Verdict.OUTSIDE, null, false, beforeVerdict));
        }
        if (newKey != null && !outside) {
            Row row = verdict == Verdict.MATCHES
                    ? RowSize.requireFits(table, table.project(requireNonNull(after)))
                            .packed()
                    : null;
            out.accept(change(newKey, verdict, row, !sameKey, sameKey ? beforeVerdict : Verdict.UNKNOWN));
        }
    }

    /**
     * A named key need be unique only among the matching rows, so a row that moves in is a new one, and a row that may not have
     * matched says nothing of its key: that is read back.
     */
    private void emitByNamedKey(Consumer<Element.Keyed> out) {
        RowKey oldKey = before == null || beforeVerdict == Verdict.OUTSIDE ? null : table.keyOfSourceRow(before);
        RowKey newKey = after == null || verdict == Verdict.OUTSIDE ? null : table.keyOfSourceRow(after);
        boolean sameKey = Objects.equals(oldKey, newKey);
        boolean matchedBefore = beforeVerdict == Verdict.MATCHES;
        if (oldKey != null && !sameKey) {
            out.accept(change(oldKey, matchedBefore ? Verdict.OUTSIDE : Verdict.UNKNOWN, null, false, Verdict.UNKNOWN));
        }
        if (newKey != null) {
            boolean known = verdict == Verdict.MATCHES && (matchedBefore || !sameKey);
            Row row = known ? RowSize.requireFits(table, table.project(requireNonNull(after))) : null;
            out.accept(change(newKey, known ? Verdict.MATCHES : Verdict.UNKNOWN, row, !sameKey, Verdict.UNKNOWN));
        }
    }

    private void emitLinked(LinkedRows rows, Consumer<Element.Keyed> out) {
        if (isCascade) {
            RowKey none = new RowKey(table.id(), new byte[0]);
            out.accept(withoutRow(none, Effect.CASCADE_FROM, requireNonNull(lostFacts)));
            Optional.ofNullable(facts).ifPresent(cells -> out.accept(withoutRow(none, Effect.CASCADE_TO, cells)));
            return;
        }
        if (lostFacts != null) {
            out.accept(withoutRow(table.keyOfSourceRow(requireNonNull(before)), Effect.DELETE, lostFacts));
        }
        if (after != null) {
            Effect effect =
                    before == null || lostFacts != null ? Effect.INSERT : uncertain ? Effect.UNCERTAIN : Effect.UPDATE;
            Optional.ofNullable(rows.put(scope, effect, after, requireNonNull(facts), verdict, startsVerdict))
                    .ifPresent(out);
        }
    }

    private Element.LinkedChange withoutRow(RowKey key, Effect effect, byte[][] cells) {
        return new Element.LinkedChange(Element.UNORDERED, scope, key, effect, null, new Row(cells));
    }

    private Change change(RowKey key, Verdict now, @Nullable Row row, boolean newKey, Verdict earlier) {
        return new Change(Element.UNORDERED, scope, key, now, row, newKey, earlier, Stamp.PENDING);
    }

    public long heapBytes() {
        return (before == null ? 0 : before.heapBytes()) + (after == null ? 0 : after.heapBytes());
    }

    boolean isUncertain() {
        return uncertain;
    }

    TablePlan table() {
        return table;
    }

    @Nullable
    Row before() {
        return before;
    }

    @Nullable
    Row after() {
        return after;
    }

    /** Returns whether no row has its old key any more, or for a cascade its old value. */
    boolean hasLostRows() {
        return before != null
                && (isCascade || after == null || !table.keyOfSourceRow(before).equals(table.keyOfSourceRow(after)));
    }

    /** @param ofBefore null unless it {@linkplain #hasLostRows has lost rows} */
    void describe(LinkedRows rows, byte @Nullable [][] ofBefore, byte @Nullable [][] ofAfter) {
        linked = rows;
        lostFacts = ofBefore;
        facts = ofAfter;
    }

    void decideStarts(Verdict starts) {
        startsVerdict = starts;
    }

    void fill(int place, byte[] cell) {
        after = requireNonNull(after).with(place, cell);
    }

    void decide(Verdict afterVerdict) {
        verdict = afterVerdict;
    }

    void decideBefore(Verdict oldRowsVerdict) {
        beforeVerdict = oldRowsVerdict;
    }
}
