package io.penstock.functions.scope;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.Stamp;
import org.junit.jupiter.api.Test;

class ScopeRulesTest {
    private static final RowKey KEY = new RowKey(1, new byte[] {'5'});

    /** A mere precaution would reach the target, and leave the copied row in the backup for good. */
    @Test
    void aNewKeyThatTheCopyHasDeliveredIsDeletedWhenItsReadBackMisses() {
        Stamp behindCopy = new Stamp(0, false, false, true, false, false, null);
        Element.Change change = new Element.Change(1, 0, KEY, Verdict.UNKNOWN, null, true, Verdict.UNKNOWN, behindCopy);

        ScopeRules.Outcome outcome =
                ScopeRules.apply(change, KeyStatus.HELD, () -> new RowLookup.Result(null, "later"));

        assertThat(outcome.write()).isEqualTo(new Element.Write(1, KEY, Move.OUT, null, "later"));
        assertThat(outcome.status()).isEqualTo(KeyStatus.NOT_HELD);
    }

    /** The read that was ahead of the log may lack a column that is new since. */
    @Test
    void aPartialRowThatMovesInIsReadBackEvenIfItIsHeld() {
        Row partial = new Row(new byte[][] {Row.cellOf("5"), Row.ABSENT});
        Row whole = new Row(new byte[][] {Row.cellOf("5"), Row.cellOf("new")});
        Element.Change change =
                new Element.Change(1, 0, KEY, Verdict.MATCHES, partial, false, Verdict.OUTSIDE, Stamp.PENDING);

        ScopeRules.Outcome outcome =
                ScopeRules.apply(change, KeyStatus.HELD, () -> new RowLookup.Result(whole, "later"));

        assertThat(outcome.write().row()).isEqualTo(whole);
    }
}
