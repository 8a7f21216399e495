package io.penstock.sinks.sql.database;

import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** DDL on a target's own tables, as one engine words it. On some engines each statement commits, so each can be repeated. */
public interface TableAlterer {
    /** Until {@link #restoreLockWaits}, a statement soon gives up waiting for a table. */
    void shortenLockWaits() throws SQLException;

    void restoreLockWaits() throws SQLException;

    boolean isLockTimeout(SQLException failure);

    /** Refuses an account that may not alter the table. The change is worded as in "add the column c". */
    void requireOwner(TablePlan plan, String change) throws SQLException;

    /** Gives the plan's types whatever they lack here, such as an enum's new labels. They can be used after a commit. */
    default void extendTypes(TablePlan plan) throws SQLException {}

    /** Adds the column without a default, and allowing NULL. */
    void addColumn(TablePlan plan, Column source) throws SQLException;

    void allowNull(TablePlan plan, Column target) throws SQLException;

    /** Refuses a type of the plan's whose name stands for another here, unless {@link #refitTypes} would mend that. Returns those that it would. */
    default List<String> checkTypes(TablePlan plan, TypeUses uses) throws SQLException {
        return List.of();
    }

    /** Alters the types of a table whose rows follow to be the source's, or frees their names for {@link #convert} to create those. */
    default void refitTypes(TablePlan plan, TypeUses uses) throws SQLException {}

    /** Drops the types that {@link #refitTypes} has set aside, where no column has them any more. */
    default void dropFormerTypes() throws SQLException {}

    /** Returns the types of these tables' columns that the target lacks: their names here, by those at the source. */
    default Map<String, String> missingTypes(List<TablePlan> tables) throws SQLException {
        return new HashMap<>();
    }

    /** Returns whether the target's column has a type for the source's values, and the one that {@code types} asks for. Some may yet be unfit. */
    boolean holds(TablePlan plan, Column source, Column target) throws SQLException;

    /** Gives the column the type that a created table would have. Returns false, with nothing changed, if its values do not convert. */
    boolean convert(TablePlan plan, Column source, Column target) throws SQLException;

    /** Gives the column its type as {@link #convert} does, but forgets the column's values and its default. */
    void reset(TablePlan plan, Column source, Column target) throws SQLException;

    /** Returns whether the table has a unique index on exactly the plan's key. */
    boolean hasKey(TablePlan plan) throws SQLException;

    /** Makes the plan's key the primary one; a plan without a key has none. Returns false, with nothing changed, if the rows break it. */
    boolean replaceKey(TablePlan plan) throws SQLException;

    /** Renames the columns all at once, so that they can swap their names. The new names come by the old. */
    void renameColumns(TableName onTarget, Map<String, String> names) throws SQLException;

    /** Refuses a name that the server would cut short, or does not allow. */
    void requireUsableName(TablePlan plan);

    /** Both tables are named as on the target. */
    void renameTable(TableName from, TableName to) throws SQLException;

    /** Returns the statements by which a user can rename the table, into a schema that exists. */
    String renameSql(TableName from, TableName to);
}
