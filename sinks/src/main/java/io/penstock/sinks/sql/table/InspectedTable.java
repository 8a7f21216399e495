package io.penstock.sinks.sql.table;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;

/** A target's table that is known to fit its plan, with one engine's statements for it and for its side tables. */
public interface InspectedTable {
    TablePlan plan();

    /** Returns the table's name on the target. */
    TableName name();

    /** Returns whether rows from different moments could break one of its constraints. */
    boolean constrained();

    /** Returns whether it takes only the rows for which it has been given a partition. */
    default boolean isPartitioned() {
        return false;
    }

    RowFitter fitter();

    /**
     * Returns the statements for the table itself, or for a side table that has all of its columns.
     *
     * @param constrained whether the order of updates could matter to a constraint
     */
    Relation relation(TableName name, boolean constrained);

    /** The base is the table itself, or its copy table. */
    Staging staging(TableName base, TableName rows, TableName keys);

    /** Creates a side table with the columns that the part needs, the table's key, and no other constraint. */
    void createSideTable(TableName name, SidePart part) throws SQLException;

    /** Creates a bare table with every written column, for this session alone. Returns its full name. */
    TableName createTemporaryTable(String name) throws SQLException;

    /**
     * Returns a statement that inserts those rows of a relation whose keys this table lacks.
     *
     * @param into the table itself, or another with its written columns
     * @param from quoted, or a query in brackets
     */
    String insertMissing(TableName into, String from);

    /** Gives a side table the columns that the table has gained, and the types that it now has. */
    void widenSideTable(TableName name, SidePart part) throws SQLException;

    /**
     * Gives every row of the table, or of a side table, that cell in the column at that place of a delivered row. It leaves the column's default as it was.
     *
     * @param isFresh whether we have just added the column, which can then be made again with the value. Most servers do that without writing any row
     */
    void fill(TableName name, int place, byte[] cell, boolean isFresh) throws SQLException;

    /** Makes the table's rows those of the copy table, deletes first. Unless it is copy-only, a row that both have is left alone. */
    void mergeCopy(TableName copy) throws SQLException;

    default Relation relation() {
        return relation(name(), constrained());
    }
}
