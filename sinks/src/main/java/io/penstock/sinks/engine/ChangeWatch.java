package io.penstock.sinks.engine;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Has the job and any repair note which rows they write, in the transactions that write them. A target has one watch at a time. */
public interface ChangeWatch extends AutoCloseable {
    /**
     * Some of the writes to one table.
     *
     * @param table its name at the source, as it is printed
     * @param whole whether it was emptied or copied, so that any row may have changed
     * @param keys of rows that were inserted, changed or deleted, as the source spells them
     * @param former the kept columns of those rows, as the target had them before
     */
    record Written(String table, boolean whole, List<RowKey> keys, List<Row> former) {}

    /** Returns whether the job that has taken the target over last notes its writes. */
    boolean isHeard();

    /** Returns why writes are no longer noted, in words that follow "because". */
    Optional<String> loss();

    /**
     * Gives the notes that there are by now and that it has not given yet, a few megabytes at a time. Their rows can still be in a staging table, so it first
     * asks whether the target has been live since, and gives none if not.
     */
    void read(BooleanSupplier hasBeenLive, Consumer<List<Written>> notes);

    boolean hasUnread();

    /** Ends the noting, and deletes the notes. */
    @Override
    void close();
}
