package io.penstock.sinks.sql.database;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.sql.table.InspectedTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One connection to a SQL target, with whatever its engine does in its own way. */
public interface TargetDatabase {
    /** A sign that a writer is there, which lasts until it is closed. */
    interface Presence {
        void close();
    }

    Session session();

    ProgressTable progress();

    StepExecutor stepExecutor();

    /** Returns a view of the database on the same connection. */
    PlainDatabase plain();

    /** Returns what the table is called here. */
    default TableName nameOf(TablePlan table) {
        return spell(table.targetName(), table);
    }

    /** Returns the name here of that plan's table, or of one that has no {@code rename} and comes from the same source. */
    default TableName nameOf(TableName table, TablePlan like) {
        return table.equals(like.name())
                ? nameOf(like)
                : spell(new TableName(like.onTarget().schemaOf(table.schema()), table.name()), like);
    }

    /** Returns a {@linkplain TablePlan#targetName target name} of a table from that plan's source, with its schema as this engine has it. */
    TableName spell(TableName targetName, TablePlan like);

    /** Spells the target name of a table whose plan is gone. */
    TableName spell(TableName targetName);

    /** Returns the full name of a table of Penstock's own. */
    TableName ownTable(String name);

    /** Returns the full names of Penstock's own tables whose names begin so. */
    List<TableName> ownTables(String prefix) throws SQLException;

    /** The table is named as it is here. */
    boolean exists(TableName table) throws SQLException;

    Replacement replacement();

    /** This is called before the transaction in which {@link #clear} is called. */
    default void prepareToClear() throws SQLException {}

    /** Deletes every row of the tables, and none of any other. */
    void clear(Scope scope) throws SQLException;

    /** Refuses an account that may not use a progress table which exists. */
    void requireProgressAccess() throws SQLException;

    /** Reports what stands in the way of writing. Returns the statements that create what a first start would find missing. */
    List<String> plan(Scope scope, boolean firstStart, Findings findings) throws SQLException;

    /** Returns, by pipeline, the {@linkplain ScopeDefinition#targetNames names} of the tables that others keep, where these could be among them. */
    default Map<String, Set<TableName>> tablesOfOthers(List<TablePlan> wanted) throws SQLException {
        return progress().tablesOfOthers();
    }

    /** Reports what only {@code check} can afford to look for. */
    void checkServer(Scope scope, Findings findings) throws SQLException;

    /** Returns an identity that equals a source's only if both are the same table of the same server. */
    String identity(TableName onTarget) throws SQLException;

    String sqlName(TablePlan table);

    /** Reads the whole table. The answer is another once a row has been inserted, changed or deleted. */
    String fingerprint(TablePlan table) throws SQLException;

    /** Keeps other claims out until this one commits or the connection closes. Pipelines that start together would race to create what they share. */
    void excludeOtherClaims() throws SQLException;

    /** Lets other claims in after the commit, on a connection that stays open. */
    default void admitOtherClaims() throws SQLException {}

    /** Readies the session for a writer of the lineage, and marks it so that {@link #endWriters} finds it. */
    void becomeWriter(String lineage) throws SQLException;

    /** Lets {@link #hasWriter} find a job's writer between its transactions too, where its session alone would not show. */
    default Presence showPresence(String lineage) throws SQLException {
        return () -> {};
    }

    /** Drops whatever {@link #showPresence} has made. */
    default void dropPresence() throws SQLException {}

    boolean hasWriter(String lineage) throws SQLException;

    /** A writer that is paused, or cut off, in mid-transaction would otherwise keep its row locks from us. */
    void endWriters(String... lineages) throws SQLException;

    TableAlterer alterer();

    TableStorage storage();

    RefillSql refillSql();

    OnDrop onDrop();

    /** Returns whether columns' names know no case. */
    boolean foldsColumnNames();

    /** Refuses a table that is gone or has the wrong shape. */
    InspectedTable inspect(TablePlan table) throws SQLException;

    boolean isDuplicateKey(SQLException failure);

    /** Commits, unless something of the target's own has acted on the tables that were written. */
    void commit(Set<TablePlan> written) throws SQLException;
}
