package io.penstock.sinks.sql.database;

import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one engine does in its own way while {@link BuildStep}s are planned and taken. */
public interface StepExecutor {

    FeatureSql sql(Scope scope) throws SQLException;

    /** Returns empty unless the engine's tables have {@link TableClause}s. */
    default Optional<ClauseEditor> clauses(Scope scope) throws SQLException {
        return Optional.empty();
    }

    /** Returns whether a statement that creates something ends the open transaction. */
    boolean ddlCommits();

    /** Returns whether a writer of that name is in the middle of a statement, which the server goes on with even if its client is gone. */
    boolean isAtWork(String writer) throws SQLException;

    /** Returns whether a foreign key rests on an index of its own table too, and not only on its parent's. */
    boolean indexesForeignKeys();

    /** Returns false if it cannot tell, so that a step which is harmless to repeat is repeated. */
    boolean isDone(BuildStep step) throws SQLException;

    /** Readies the session for the step. One that is not online must not wait long for its locks, since everyone else queues behind it. */
    void prepareFor(BuildStep step) throws SQLException;

    void execute(BuildStep step) throws SQLException;

    /** Takes the step on a table that nobody writes to meanwhile. */
    default void executeAlone(BuildStep step) throws SQLException {
        execute(step);
    }

    /** Returns what a user would run in the step's place, after the earlier steps of its table. */
    String statement(BuildStep step, List<BuildStep> earlier) throws SQLException;

    /** Takes the steps for the defaults of one table. After a failure, some may have been taken. */
    default void executeTogether(List<BuildStep> steps) throws SQLException {
        for (BuildStep step : steps) {
            execute(step);
        }
    }

    /** Returns the statements that drop what a step of that kind made, or began to make. Returns empty if the table has no such thing. */
    Optional<String> dropSql(BuildStep.Kind kind, TableName table, String name) throws SQLException;

    /** Returns the statement that gives what has another name the step's. Returns empty if there is none for its kind. */
    Optional<String> renameSql(BuildStep step, String from);

    /**
     * Returns the error for a column that could not be dropped or given its new type, if objects of the user's are in the way.
     *
     * @param retyped the source's column; null if it is to be dropped
     */
    Optional<PenstockException> obstacle(TablePlan table, String column, @Nullable Column retyped) throws SQLException;

    /** Drops what a step that failed, or was cut short, has left half made. */
    void undo(BuildStep.Kind kind, TableName table, String name) throws SQLException;

    /** Returns whether a statement has failed because the target has no such object. */
    boolean isAboutMissing(SQLException failure);

    /** Returns words that follow "because", and have no row value in them. */
    String describe(BuildStep step, SQLException failure);
}
