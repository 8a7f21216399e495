package io.penstock.functions.scope;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.table.TablePlan;
import java.util.function.Supplier;

/**
 * The rules for a key that the source does not keep unique. Wherever a row that comes or goes could be one of two with its key, the key
 * is read back, which finds the one row that has it or stops the job. Such a key stays unsure, since the read was ahead of the
 * log.
 */
final class NamedKeyRules {
    private NamedKeyRules() {}

    static ScopeRules.Outcome apply(
            TablePlan table, Change change, KeyStatus before, Supplier<RowLookup.Result> readBack) {
        Change checked = isDoubtful(table, change, before)
                ? new Change(
                        change.sequence(),
                        change.scope(),
                        change.key(),
                        Verdict.UNKNOWN,
                        null,
                        false,
                        Verdict.UNKNOWN,
                        change.stamp())
                : change;
        ScopeRules.Outcome outcome = ScopeRules.apply(checked, before, readBack);
        boolean readAhead = before.isUnsure() || outcome.wasReadBack();
        return readAhead && outcome.status() == KeyStatus.HELD
                ? new ScopeRules.Outcome(KeyStatus.UNSURE, outcome.write(), false)
                : outcome;
    }

    private static boolean isDoubtful(TablePlan table, Change change, KeyStatus before) {
        if (!change.newKey() && change.verdict() != Verdict.OUTSIDE) {
            return false;
        } else if (change.stamp().copying()) {
            // A chunk leaves out the keys that the log has changed, so a twin could otherwise be lost.
            return true;
        }
        // Behind the copy, a held key may be this row or its twin; and a twin in another spelling has other state.
        return change.stamp().behindCopy()
                ? before != KeyStatus.NOT_HELD || !table.comparesKeysByBytes()
                : before.isUnsure() || (before == KeyStatus.HELD && change.newKey());
    }
}
