package io.penstock.functions;

import io.penstock.model.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Row;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides what one change does to a scope. It knows nothing of Flink. */
final class ScopeRules {
    /** @param write null if the sinks need not hear of the change */
    record Outcome(Holding holding, @Nullable Write write) {}

    private ScopeRules() {}

    /**
     * What the change itself says was held, so that the state need not be read; null if only that can tell. After a read-back the
     * state can differ from it, so it must then be written whatever the outcome.
     */
    static @Nullable Holding impliedBy(Change change) {
        if (change.mayNeedReadBack() || change.stamp().replayed()) {
            return null;
        } else if (change.newKey()) {
            return Holding.NOT_HELD;
        } else if (change.before() == Verdict.UNKNOWN || change.stamp().behindCopy()) {
            return null;
        }
        return change.before() == Verdict.MATCHES ? Holding.HELD : Holding.NOT_HELD;
    }

    /** For a changelog, whose reader cannot patch a row, and must hear of an update where a replayed insert meets a copied row. */
    static Outcome applyWhole(Change change, Holding before, Supplier<RowLookup.Result> readBack) {
        return apply(change, before, false, before != Holding.NOT_HELD, readBack);
    }

    static Outcome apply(Change change, Holding before, Supplier<RowLookup.Result> readBack) {
        return apply(
                change,
                before,
                before == Holding.HELD && !change.newKey() && !change.stamp().repaired(),
                before != Holding.NOT_HELD && !change.newKey(),
                readBack);
    }

    private static Outcome apply(
            Change change, Holding before, boolean canPatch, boolean held, Supplier<RowLookup.Result> readBack) {
        Row row = change.row();
        String horizon = null;
        if (change.verdict() == Verdict.UNKNOWN || (row != null && row.isPartial() && !canPatch)) {
            // A hit goes out whole, as read: filling only the absent cells could store a version that never matched.
            RowLookup.Result result = readBack.get();
            row = result.row();
            horizon = result.horizon();
        }

        // The sinks skip a replayed transaction, and keep what its first read-back found, which may have been
        // different.
        boolean unsure = change.stamp().replayed() && (horizon != null || before == Holding.UNSURE);
        Holding after = unsure ? Holding.UNSURE : row != null ? Holding.HELD : Holding.NOT_HELD;

        // A repair, or a chunk that was read before a crash, can have left a row that the state never heard of.
        // A repaired row is replaced rather than inserted. A read-back's miss is sent for its horizon.
        boolean repaired = change.stamp().repaired();
        Move move = Move.of(held || (repaired && row != null), row != null);
        boolean send = move != Move.NONE || change.stamp().behindCopy() || repaired || horizon != null;
        return new Outcome(after, send ? new Write(change.sequence(), change.key(), move, row, horizon) : null);
    }
}
