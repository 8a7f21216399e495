package io.penstock.sinks.engine;

import io.penstock.model.row.Row;
import io.penstock.model.table.TableName;
import java.util.Map;

/** Gives a database's tables those of some rows whose keys they lack, in one transaction. Closed before it is finished, it has changed nothing. */
public interface Refill extends AutoCloseable {
    /** The table comes by its id. No two rows may have one key. */
    void offer(long table, Row row);

    /** Returns how many rows each table has got, or would get if it is not to commit. Even then, a row that the database refuses is found. */
    Map<TableName, Long> finish(boolean commits);

    @Override
    void close();
}
