package io.penstock.sources.judge;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Verdict;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Stamp;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TablePlan;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One change from the log, which the {@link Judge} completes and gives its verdict. */
public final class RowChange {
    private final TablePlan table;
    private final @Nullable Row before;
    private final boolean obscure;
    private @Nullable Row after;
    private Verdict verdict = Verdict.UNKNOWN;
    private boolean wasOutside;

    /** An obscure change gets no verdict, and so is read back. */
    public RowChange(TablePlan table, @Nullable Row before, @Nullable Row after, boolean obscure) {
        this.obscure = obscure;
        this.table = table;
        this.before = before;
        this.after = after == null || before == null ? after : after.filledFrom(before);
    }

    /** Gives what the scope function must hear of it: nothing, one change, or a delete and an insert if the key changed. */
    public void emit(Consumer<Change> out) {
        boolean outside = after == null || verdict == Verdict.OUTSIDE;
        if (outside && (before == null || wasOutside)) {
            return;
        }
        RowKey oldKey = before == null ? null : table.keyOfSourceRow(before);
        RowKey newKey = after == null ? null : table.keyOfSourceRow(after);
        boolean sameKey = Objects.equals(oldKey, newKey);
        if (oldKey != null && (outside || !sameKey) && !wasOutside) {
            out.accept(new Change(0, oldKey, Verdict.OUTSIDE, null, false, Stamp.PENDING));
        }
        if (newKey != null && !outside) {
            Row row = verdict == Verdict.MATCHES ? table.project(requireNonNull(after)) : null;
            out.accept(new Change(0, newKey, verdict, row, !sameKey, Stamp.PENDING));
        }
    }

    public long heapBytes() {
        return (before == null ? 0 : before.heapBytes()) + (after == null ? 0 : after.heapBytes());
    }

    boolean isObscure() {
        return obscure;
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

    void fill(int place, byte[] cell) {
        after = requireNonNull(after).with(place, cell);
    }

    void decide(Verdict afterVerdict) {
        verdict = afterVerdict;
    }

    void decideBefore(Verdict beforeVerdict) {
        wasOutside = beforeVerdict == Verdict.OUTSIDE;
    }
}
