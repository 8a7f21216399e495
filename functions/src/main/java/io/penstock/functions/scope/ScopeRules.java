package io.penstock.functions.scope;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.Stamp;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides what one change does to a scope. It knows nothing of Flink. */
final class ScopeRules {
    /**
     * What the change leaves behind.
     *
     * @param write null if the sinks need not hear of the change
     * @param horizonOnly whether they need only the write's horizon, and must not get its key
     */
    record Outcome(KeyStatus status, @Nullable Write write, boolean horizonOnly) {
        boolean wasReadBack() {
            return write != null && write.horizon() != null;
        }
    }

    private ScopeRules() {}

    /**
     * Returns what the change itself says was held, so that the state need not be read; or null if only the state can tell.
     */
    static @Nullable KeyStatus impliedBy(Change change) {
        if (change.mayNeedReadBack() || change.stamp().replayed()) {
            return null;
        } else if (change.newKey()) {
            return KeyStatus.NOT_HELD;
        } else if (change.before() == Verdict.UNKNOWN || change.stamp().behindCopy()) {
            return null;
        }
        return change.before() == Verdict.MATCHES ? KeyStatus.HELD : KeyStatus.NOT_HELD;
    }

    /**
     * Returns whether a query that was ahead of the log can have left another state than the change implies, which must then be written
     * whatever the outcome. A new key has had a delete since any read-back of it.
     */
    static boolean mayHaveOtherState(Change change) {
        return !change.newKey() || change.stamp().behindCopy();
    }

    /** Serves a changelog, whose reader cannot patch a row, and must hear of an update where a replayed insert meets a copied row. */
    static Outcome applyWhole(Change change, KeyStatus before, Supplier<RowLookup.Result> readBack) {
        return apply(change, before, false, before != KeyStatus.NOT_HELD, readBack);
    }

    static Outcome apply(Change change, KeyStatus before, Supplier<RowLookup.Result> readBack) {
        // A row that moves in and is held already was read ahead of the log, perhaps without a column that is new
        // since.
        boolean movesIn = change.newKey() || change.before() == Verdict.OUTSIDE;
        return apply(
                change,
                before,
                before == KeyStatus.HELD && !movesIn && !change.stamp().repaired(),
                before != KeyStatus.NOT_HELD && !change.newKey(),
                readBack);
    }

    private static Outcome apply(
            Change change, KeyStatus before, boolean canPatch, boolean held, Supplier<RowLookup.Result> readBack) {
        Row row = change.row();
        String horizon = null;
        if (change.verdict() == Verdict.UNKNOWN || (row != null && row.isPartial() && !canPatch)) {
            // A hit goes out whole, as read: filling only the absent cells could store a version that never matched.
            RowLookup.Result result = readBack.get();
            row = result.row();
            horizon = result.horizon();
        }

        boolean repaired = change.stamp().repaired();
        // A key that is new to the log can be held already, if a copy or a read-back was ahead of it.
        boolean sinksHaveIt = before == KeyStatus.HELD || before == KeyStatus.UNSURE;
        // A repaired row is replaced rather than inserted.
        Move move = Move.of(row == null ? sinksHaveIt : held || repaired, row != null);
        // A repair, or a read before a crash, can have left a row that the state never heard of.
        boolean precaution = change.stamp().behindCopy() || repaired || before == KeyStatus.UNSURE_IN_TARGET;
        boolean needsKey = move != Move.NONE || precaution;
        return new Outcome(
                holdingAfter(change.stamp(), before, row != null, horizon != null),
                needsKey || horizon != null
                        ? new Write(change.sequence(), change.scope(), change.key(), move, row, horizon)
                        : null,
                !needsKey && horizon != null);
    }

    /** A sink skips a replayed transaction, and keeps what its first read-back found, which may have been different. */
    private static KeyStatus holdingAfter(Stamp stamp, KeyStatus before, boolean matches, boolean wasReadBack) {
        if (!stamp.replayed() || !(wasReadBack || before.isUnsure())) {
            return matches ? KeyStatus.HELD : KeyStatus.NOT_HELD;
        }
        boolean backupMayHold =
                matches || before == KeyStatus.HELD || before == KeyStatus.UNSURE || (wasReadBack && stamp.backedUp());
        return backupMayHold ? KeyStatus.UNSURE : KeyStatus.UNSURE_IN_TARGET;
    }
}
