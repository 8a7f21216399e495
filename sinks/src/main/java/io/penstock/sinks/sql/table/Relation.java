package io.penstock.sinks.sql.table;

import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.sinks.engine.TableChanges;
import java.sql.SQLException;
import java.util.List;

/** Bulk statements on one relation that has a target table's columns: the table itself, or its staging table. */
public interface Relation {
    /** Deletes every row without TRUNCATE, which a reader with an older snapshot would see. */
    void clear() throws SQLException;

    void delete(List<RowKey> keys) throws SQLException;

    /** Inserts plainly: a row that is in the way, under any index, is an error and is never overwritten. */
    void insert(List<Row> rows) throws SQLException;

    /** Updates the cells that each row has. Returns the keys that found no row. */
    List<RowKey> patch(List<Row> patches) throws SQLException;

    /** Returns false if patches go one by one, so that rows which swap their unique values would collide. */
    boolean patchesAtOnce();

    /** Says which of the rows the target rejected, where the server tells. */
    PenstockException failure(SQLException cause, List<Row> inserted);

    /** Every delete goes before any insert, so that rows can swap their unique values. Returns the patches that found no row. */
    default List<RowKey> apply(TableChanges changes) throws SQLException {
        if (changes.truncated()) {
            clear();
        }
        delete(changes.removed());
        List<RowKey> missing = patch(changes.patches());
        insert(changes.rows());
        return missing;
    }
}
