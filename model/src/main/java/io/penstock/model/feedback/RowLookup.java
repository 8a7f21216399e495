package io.penstock.model.feedback;

import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Reads single rows back from the source, for changes that lack a column. Used by one thread. */
public interface RowLookup extends AutoCloseable {
    /** Reads the row by its key and under its filter, at some moment after the transaction. */
    Result read(TablePlan table, RowKey key, Transaction after);

    /** Called now and then, so that a snapshot which is no longer worth keeping can be given up. */
    void tidy();

    @Override
    void close();

    /**
     * What a read found.
     *
     * @param row null if there is no such row in the scope
     * @param horizon a position that contains every transaction which the read saw
     */
    record Result(@Nullable Row row, String horizon) {}

    @FunctionalInterface
    interface Factory extends Serializable {
        RowLookup open();
    }
}
