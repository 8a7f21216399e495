package io.penstock.sources.engine;

import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** All of some tables as of one moment, read with the right to SELECT alone. It keeps DDL away from them until it is closed. */
public interface OneSnapshot extends AutoCloseable {
    /** Some of a table's rows. */
    @FunctionalInterface
    interface Part {
        /** Gives the rows' delivered columns. Each reader is used by one thread at a time. */
        void read(int reader, Consumer<Row> rows);
    }

    /** How many connections share it, which may be fewer than were asked for. */
    int readers();

    /** Returns the snapshot's time by the source's clock. */
    Instant time();

    /** Returns parts that together have each of the table's rows in the scope once. No reader may be at work meanwhile. */
    List<Part> partsOf(Scope scope, TablePlan table);

    /** Ends the reads that are under way. Any thread may call it. */
    @Override
    void close();
}
