package io.penstock.sinks.sql.database;

import io.penstock.model.table.TableName;
import java.sql.SQLException;

/** What decides whether a target's type may be changed. A type is named as at the source. */
public interface TypeUses {
    /** Returns whether Penstock created the target's type. */
    boolean isOurs(String type) throws SQLException;

    /** Returns whether the column is the pipeline's, and will get all of its values anew. */
    boolean awaitsRows(TableName onTarget, String column);

    /** Drops whatever else Penstock has built on that type, to be built again on the one that replaces it. */
    void release(String type) throws SQLException;
}
