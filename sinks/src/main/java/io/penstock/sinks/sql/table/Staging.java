package io.penstock.sinks.sql.table;

import io.penstock.model.row.RowKey;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.List;

/**
 * Where a constrained table's changes wait while they are not exact, because rows read at different moments can break a
 * unique index. It lies over a base, which is the table or its copy table: one bare table holds the new rows, and another the keys
 * whose old rows must go. Below, the table is that base.
 */
public interface Staging {

    /** Returns the new rows. Copied ones go straight in. */
    Relation rows();

    /** Copies the table's rows with these keys in, unless a key has been touched already. */
    void takeIn(List<RowKey> keys) throws SQLException;

    /** Notes that the table's own rows with these keys must go. A key that it lacks is not stored, since its row may never have matched. */
    void touch(List<RowKey> keys) throws SQLException;

    /** Notes that all of the table's own rows must go. */
    void touchAll() throws SQLException;

    /** Moves the difference into the table. A row that is the same in both is left alone. */
    void merge() throws SQLException;

    /** Moves up to so many new rows into the table, and takes up to so many old ones out. The slice is an empty table for their keys. */
    void mergeSlice(TableName slice, long limit) throws SQLException;
}
