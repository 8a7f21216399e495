package io.penstock.sources.engine;

import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.Iterator;

/** Reads the files from which a scope is seeded. It is used by one thread. */
public interface StoredRows extends AutoCloseable {
    /** Takes the file in whole, and checks it. Its rows' delivered columns are decoded as they are asked for, on any one thread. */
    Iterator<Row> read(TablePlan table, String entry);

    @Override
    void close();

    @FunctionalInterface
    interface Factory extends Serializable {
        StoredRows open();
    }
}
