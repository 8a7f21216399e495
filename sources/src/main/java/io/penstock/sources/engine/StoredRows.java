package io.penstock.sources.engine;

import io.penstock.model.table.Row;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.function.Consumer;

/** Reads the files from which a scope is seeded. Used by one thread. */
public interface StoredRows extends AutoCloseable {
    /** Gives the delivered columns of each row. */
    void read(TablePlan table, String entry, Consumer<Row> rows);

    @Override
    void close();

    @FunctionalInterface
    interface Factory extends Serializable {
        StoredRows open();
    }
}
