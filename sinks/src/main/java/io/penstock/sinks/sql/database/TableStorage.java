package io.penstock.sinks.sql.database;

import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** How one engine tells a table from one that has been emptied, or made again, under the same name. Names are as on the target. */
public interface TableStorage {
    /** Returns whether a stamp shows a TRUNCATE. If not, only the lack of rows does. */
    boolean showsTruncation() throws SQLException;

    /**
     * Returns a stamp for each of the tables that exists. At least one is asked for.
     *
     * @param building whether indexes of ours may be built on them meanwhile
     */
    Map<TableName, String> stamps(Collection<TableName> tables, boolean building) throws SQLException;

    /**
     * Returns whether a table whose stamp has changed is known to have the rows that it had.
     *
     * @param stampRow the FROM and WHERE of a query for the row that holds the old stamp
     */
    boolean keepsRows(TableName table, String before, String now, String stampRow) throws SQLException;

    /** Returns the tables that a missing one, which had this stamp, may have been renamed to. */
    List<TableName> mayBeRenamedTo(TableName missing, String stamp) throws SQLException;
}
