package io.penstock.sinks.sql.database;

import io.penstock.model.structure.TableClause;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Gives a table its {@link TableClause}s, within an open transaction. */
public interface ClauseEditor {
    /** Makes a table again that has just been created. */
    void recreate(TablePlan table, List<TableClause> clauses) throws SQLException;

    /** Returns the columns that the target generates, and the source no longer does in that way or from such columns. */
    List<String> outdated(TablePlan table) throws SQLException;

    /** Gives a generated column the source's new expression. Not every server can. */
    void setExpression(TablePlan table, String column) throws SQLException;

    /** Stops generating the column, which is then plain, or gone. */
    void release(TablePlan table, String column) throws SQLException;

    /** Drops the columns and adds them again in this order, each with its clause if it has one. */
    void addAgain(TablePlan table, List<String> columns, List<TableClause> clauses) throws SQLException;

    /** Returns the table's columns, with true for each that is generated. */
    Map<String, Boolean> columns(TablePlan table) throws SQLException;
}
