package io.penstock.model.feedback;

import static java.util.Objects.requireNonNull;

import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads rows back from the source, for changes that lack a column. One thread uses it. */
public interface RowLookup extends AutoCloseable {
    /**
     * Reads rows by their keys and under the filter, at some moment after all the transactions. It answers for the first key, and for
     * as many others as suits it. Only the first key's row can make it fail.
     */
    Map<RowKey, Result> read(TablePlan table, List<RowKey> keys, List<Transaction> after);

    default Result read(TablePlan table, RowKey key, Transaction after) {
        return requireNonNull(read(table, List.of(key), List.of(after)).get(key));
    }

    /** This is called now and then, so that a snapshot which is no longer worth keeping can be given up. */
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
