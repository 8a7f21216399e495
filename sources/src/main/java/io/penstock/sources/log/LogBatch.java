package io.penstock.sources.log;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TableName;
import io.penstock.sources.state.LogState;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The elements of whole transactions, in order, and still without their numbers and stamps. The notes are as of its end. */
record LogBatch(List<Span> spans, SpillQueue elements, String notes) {
    /**
     * A transaction, and how many of a batch's elements are its own.
     *
     * @param reshapings in their order
     * @param renames in the order in which it made them
     * @param notes as of its commit, if it has DDL: older ones may not fit the tables then
     */
    record Span(
            Transaction transaction,
            long elements,
            List<Reshaping> reshapings,
            List<Rename> renames,
            @Nullable String notes) {}

    /** @param after how many of the transaction's elements come before it, and so have the old shapes */
    record Reshaping(long after, UnaryOperator<Scopes> change) {}

    record Rename(TableName table, Renaming renaming) {}

    /** Returns the state at the batch's end, given the state at its start. */
    LogState applyTo(LogState before) {
        LogState state = before;
        Position position = before.position();
        for (Span span : spans) {
            position = position.plus(span.transaction());
            for (Reshaping reshaping : span.reshapings()) {
                state = state.reshaped(reshaping.change());
            }
            for (Rename rename : span.renames()) {
                state = state.hearing(rename.table(), rename.renaming());
            }
        }
        return state.at(position, notes);
    }
}
