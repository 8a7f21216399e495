package io.penstock.sinks.sql.table;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;

/** A target's table that is known to fit its plan, with one engine's statements for it and for its side tables. */
public interface InspectedTable {
    TablePlan plan();

    /** On the target. */
    TableName name();

    /** Whether rows from different moments could break one of its constraints. */
    boolean constrained();

    RowFitter fitter();

    /**
     * For the table itself, or a side table that has all of its columns.
     *
     * @param constrained whether the order of updates could matter to a constraint
     */
    Relation relation(TableName name, boolean constrained);

    /** The base is the table itself, or its copy table. */
    Staging staging(TableName base, TableName rows, TableName keys);

    /** Gives it the columns that the part needs, the table's key, and no other constraint. */
    void createSideTable(TableName name, SidePart part) throws SQLException;

    /** Gives a side table with all of the columns those that the table has gained. */
    void widenSideTable(TableName name) throws SQLException;

    /** Makes the table's rows those of the copy table, deletes first. Unless it is copy-only, a row that both have is left alone. */
    void mergeCopy(TableName copy) throws SQLException;

    default Relation relation() {
        return relation(name(), constrained());
    }
}
